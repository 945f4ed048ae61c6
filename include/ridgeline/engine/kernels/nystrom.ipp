#pragma once

#include <ridgeline/engine/kernels/kernel_matrix.hpp>
#include <ridgeline/engine/kernels/open_kernel.hpp>
#include <ridgeline/general/nystrom.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix Landmarks::features(const Samples& queries, Range some) const {
  Matrix Z = kernel_strip(kernel, queries, some, samples);
  solve_rows(lower, 0, Z, {0, some.size}, {0, lower.rows()});
  return Z;
}

RIDGELINE_INLINE void Landmarks::write_features(const Line& x, VectorMap out) const {
  if (kernel.works_in_place()) {
    for_values_beside(kernel, samples, x,
                      [&](Range some, const FewValues& values) { out.segment(some.first, some.size) = values; });
    solve_lower(lower, out);
  } else {
    Points one = Points::no_rows(samples.features(), true);
    one.push_back(x);
    out = flat(features(Samples(std::move(one)), {0, 1}));
  }
}

/// A map sees no targets, so lengths that are left out stay the typical ones.
inline void settle_for_map(ErasedKernel& kernel, const Samples& samples, const Vector& weights) {
  const Observations rows = observations_of(samples, Matrix::Zero(samples.size(), 1), weights);
  const OpenKernel open(kernel, rows.samples, rows.weights, false, false);
  for (const Parameter& one : open.parameters().list) {
    if (one.role == Role::period && !one.is_given)
      reject("a feature map sees no targets to find a period from: give ", at_setting("period"));
  }
}

RIDGELINE_INLINE Landmarks choose_landmarks(ErasedKernel kernel, const Samples& samples, int count, std::uint64_t seed,
                                            const FitOptions& options) {
  constexpr double least_pivot = 1e-12;  // relative; a smaller one would magnify rounding into a feature
  check_at_least("count", count, 1);
  check_no_start_or_offset(options, "a feature map");
  check_not_empty(samples.size(), samples.features());
  kernel.check(samples.features());
  const Vector weights = checked_weights(options.weights, samples.size());
  Indices order = positive_entries(weights);
  settle_for_map(kernel, samples, weights);
  Random(seed).shuffle(order.data(), std::ssize(order));
  order.resize(std::min<std::size_t>(order.size(), count));
  const Samples drawn = samples.select(order);
  const auto [root, pivots] = kernel_root(kernel_matrix(kernel, drawn, 3), least_pivot);
  if (pivots.empty()) reject("the kernel is zero on every landmark");
  return {std::move(kernel), drawn.select(pivots), gather_rows(root, pivots)};
}

}  // namespace ridgeline::detail
