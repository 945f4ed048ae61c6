#pragma once

#include <bit>
#include <ridgeline/engine/kernel_source.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE KernelSource source_of(const Observations& data) {
  return {[&data](KernelSource::Use use) { use({data.samples, data.targets, data.weights}); },
          [](Matrix own, auto) { return own; }};
}

RIDGELINE_INLINE std::uint64_t hash_of_row(const KernelRows& rows, Index i, std::uint64_t seed) {
  std::uint64_t hash = seed;
  const auto add = [&](double number) { hash = Random(hash ^ std::bit_cast<std::uint64_t>(number + 0.0)).bits(); };
  rows.samples.points()[i].for_each([&](Index j, double x) {
    if (x != 0) add(static_cast<double>(j));
    if (x != 0) add(x);
  });
  add(rows.targets(i));
  add(rows.weights[i]);
  return hash;
}

}  // namespace ridgeline::detail
