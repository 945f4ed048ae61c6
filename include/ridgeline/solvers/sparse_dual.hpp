#pragma once

#include <optional>
#include <ridgeline/solvers/choices.hpp>
#include <ridgeline/solvers/dual_ascent.hpp>

namespace ridgeline::detail {

/// `Auto`'s first try for the logistic or the squared loss with an L2 penalty, in the mean form; it reports `unit`
/// times that. Returns nothing if the fit did not end here.
template <DualLoss loss>
std::optional<Solution> try_dual(const Design& design, Vector y, double lambda, const Auto& settings,
                                 const FitOptions& options, double unit = 1) {
  if (!options.start.empty() || !smooth_dual_is_quick(design, loss == DualLoss::squared ? 1 : 0.25, lambda))
    return std::nullopt;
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
