#pragma once

#include <ridgeline/core/length_scale.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/samples.hpp>

namespace ridgeline::detail {

/// With more features than this, their lengths keep fixed ratios.
inline constexpr Index most_free_lengths = 50;

/// A length for each feature, in its own units, under which two rows lie a squared distance of 2 apart on average.
/// They go by the standard deviations. Among many features they go by the ranges, since a rare word or category would
/// else outweigh all the others. A list of samples has none.
inline LengthScale typical_lengths(const Samples& samples, const Vector& weights) {
  if (!samples.are_rows()) return 1.0;
  const Points& points = samples.points();
  const Vector spreads = deviations(points, weights);
  Vector most = points.is_dense() ? points.vector(0) : Vector(Vector::Zero(points.features()));
  Vector least = most;
  for (Index i = 0; i < points.size(); ++i) {
    points[i].for_each([&](Index j, double x) {
      most[j] = std::max(most[j], x);
      least[j] = std::min(least[j], x);
    });
  }
  Vector lengths = points.features() > most_free_lengths ? Vector(most - least) : spreads;
  double squares = 0;
  for (Index j = 0; j < lengths.size(); ++j) {
    if (!std::isfinite(spreads[j])) reject("the variance of ", at_column(j), " of X overflows: rescale it");
    if (spreads[j] > 0)
      squares += std::pow(spreads[j] / lengths[j], 2);
    else
      lengths[j] = most[j] != 0 ? std::abs(most[j]) : 1.0;
  }
  return Vector(std::sqrt(squares > 0 ? squares : 1.0) * lengths);
}

}  // namespace ridgeline::detail
