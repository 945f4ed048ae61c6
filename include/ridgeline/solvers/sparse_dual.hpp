#pragma once

#include <optional>
#include <ridgeline/solvers/dual_ascent.hpp>

namespace ridgeline::detail {

/// `Auto`'s first try for the logistic or the squared loss with an L2 penalty on large sparse data, in the mean form;
/// it reports `unit` times that. The dual needs about 1 + kappa sweeps for each factor e, where kappa is the loss's
/// curvature times |x|^2 / (lambda n) for a typical row, so it is tried only if that is small. Returns nothing if the
/// fit did not end here.
template <DualLoss loss>
std::optional<Solution> try_dual(const Design& design, Vector y, double lambda, const Auto& settings,
                                 const FitOptions& options, double unit = 1) {
  constexpr Index least_stored = 200000;  // below it the primal methods take milliseconds, and give more digits
  constexpr double most_kappa = 10;
  constexpr double curvature = loss == DualLoss::squared ? 1 : 0.25;
  if (design.stored() < least_stored || 4 * design.features() < design.rows() || !options.start.empty())
    return std::nullopt;
  const double mean_square = dot(design.spread(), design.spread()) + dot(design.mean(), design.mean());
  if (!(curvature * mean_square * dot(design.weights(), design.weights()) < lambda * most_kappa)) return std::nullopt;
  const double centre = loss == DualLoss::squared && design.has_intercept() ? dot(y, design.weights()) : 0.0;
  add_constant(y, -centre);
  constexpr double safe = 1e100;  // between its reciprocal and it, squares keep their digits
  if (!(max_abs(y) > std::max(1e-6 * std::abs(centre), 1 / safe) && max_abs(y) < safe)) return std::nullopt;
  Tracker tracker(settings, options.on_iteration, unit);
  DualAscent<loss> dual(design, y, lambda);
  if (!dual.solve(tracker)) return std::nullopt;
  Solution solution{dual.parameters(), tracker.report()};
  solution.parameters(design.features()) += centre;
  return solution;
}

}  // namespace ridgeline::detail
