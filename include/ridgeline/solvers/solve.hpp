#pragma once

#include <ridgeline/solvers/named.hpp>
#include <ridgeline/solvers/proximal_newton.hpp>
#include <ridgeline/solvers/smooth.hpp>

namespace ridgeline::detail {

/// `Auto`'s choice for any loss with curvature: proximal Newton if there is an L1 term, else `SmoothSolver`.
/// `start` is empty, or in the user's coordinates.
template <OnDemand = {}>
Solution solve_auto(Design& design, const RowLoss& loss, const PenaltyWeights& penalty, const Auto& settings,
                    const Matrix& start, const IterationCallback& on_iteration) {
  Tracker tracker(settings, on_iteration);
  design.standardize(penalty.l2);
  Risk risk(design, loss, penalty);
  const NullFit null(risk);
  Vector x = null.x;
  if (start.size() > 0) x = to_vector(design.from_user(start));
  if (!null.exists && loss.least_margin(null.scores) > 0) {
    tracker.record(null.size.value, infinity);
    tracker.report().solver = "Newton";
    tracker.report().status = Status::separable;
    x = null.x;
  } else if (risk.is_smooth()) {
    x = SmoothSolver(risk, null, tracker).solve(std::move(x));
  } else {
    ProximalNewton solver(risk, null, start.size() > 0 ? x : Vector());
    solver.solve(tracker);
    x = solver.point().x;
  }
  return {design.to_user(to_matrix(x, design.cols())), tracker.report()};
}

/// Minimizes the mean of `loss` plus the penalty, with any optimizer.
template <Optimizer Method, Loss L>
Solution solve(Design& design, const BoundLoss<L>& loss, const PenaltyWeights& penalty, const Method& optimizer,
               const Matrix& start, const IterationCallback& on_iteration) {
  if constexpr (std::same_as<Method, Auto>) {
    return solve_auto(design, loss, penalty, optimizer, start, on_iteration);
  } else {
    Solution solution = solve_named(design, loss, penalty, optimizer, start, on_iteration);
    Report& report = solution.report;
    const bool claims = report.status == Status::converged;
    if (!loss.traits().can_recede || sum_of(penalty.l1) + sum_of(penalty.l2) > 0) return solution;
    if (!claims && report.status != Status::stalled && report.status != Status::max_iterations) return solution;
    // A gradient also vanishes on the way to infinity. Going on from here with `Auto` tells the two apart.
    const Report check = solve_auto(design, loss, penalty, Auto{}, solution.parameters, {}).report;
    constexpr double agreed = 1e-4;  // a small gradient with the objective still this far off was a plateau
    if (check.status == Status::separable) {
      report.status = Status::separable;
    } else if (claims && (check.status != Status::converged ||
                          report.objective - check.objective >
                              std::max(agreed, report.optimality) * std::abs(report.objective))) {
      report.status = Status::stalled;
    }
    return solution;
  }
}

}  // namespace ridgeline::detail
