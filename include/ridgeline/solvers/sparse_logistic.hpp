#pragma once

#include <optional>
#include <ridgeline/solvers/dual_ascent.hpp>

namespace ridgeline::detail {

/// `Auto`'s first try for logistic regression with an L2 penalty on large sparse data. The dual needs about 1 + kappa
/// sweeps for each factor e, where kappa = |x|^2 / (4 lambda n) for a typical row, so it is tried only if that is
/// small. Returns the fit if it ended; and else it may leave a point in `start`.
template <OnDemand = {}>
std::optional<Solution> try_logistic_dual(const Design& design, const Vector& signs, double lambda,
                                          const Auto& settings, const IterationCallback& on_iteration, Matrix& start) {
  constexpr Index least_stored = 200000;  // below it Newton's method takes milliseconds, and gives more digits
  constexpr double most_kappa = 10;
  if (design.stored() < least_stored || 4 * design.features() < design.rows() || start.size() > 0) return std::nullopt;
  const double mean_square = dot(design.spread(), design.spread()) + dot(design.mean(), design.mean());
  if (!(mean_square * dot(design.weights(), design.weights()) < 4 * lambda * most_kappa)) return std::nullopt;
  Tracker tracker(settings, on_iteration);
  DualAscent<DualLoss::logistic> dual(design, signs, lambda);
  const bool finished = dual.solve(tracker);
  Matrix reached = dual.parameters();
  if (finished) return Solution{std::move(reached), tracker.report()};
  if (std::isfinite(sum_of(reached))) start = std::move(reached);
  return std::nullopt;
}

}  // namespace ridgeline::detail
