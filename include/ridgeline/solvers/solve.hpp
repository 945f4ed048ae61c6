#pragma once

#include <ridgeline/solvers/named.hpp>
#include <ridgeline/solvers/outliers.hpp>
#include <ridgeline/solvers/proximal_newton.hpp>
#include <ridgeline/solvers/smooth.hpp>

namespace ridgeline::detail {

/// `Auto`'s choice for any loss with curvature: proximal Newton if there is an L1 term, else `SmoothSolver`.
/// `start` is empty, or in the user's coordinates, as the result is.
template <OnDemand = {}>
Matrix run_auto(Risk& risk, const NullFit& null, Tracker& tracker, const Matrix& start) {
  const Frame& design = risk.frame();
  tracker.null_value = null.size.value;
  Vector x = null.x;
  if (start.size() > 0) x = to_vector(design.from_user(start));
  if (null.separates) {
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
  return design.to_user(to_matrix(x, design.cols()));
}

/// Runs `Auto`, and goes on in new coordinates whenever outliers turn out to have masked a feature. It looks
/// for them when a run is slow, and when one ends without a duality gap to show.
template <OnDemand = {}>
Solution solve_risk(Frame& design, Risk& risk, const NullFit& null, const PenaltyWeights& penalty, const Auto& settings,
                    Matrix parameters, const IterationCallback& on_iteration) {
  constexpr int slow = 20;  // iterations; most runs end sooner
  int restarts_left = risk.loss().traits().is_quadratic ? 0 : 4;
  MaskedFeatures masked;
  int reported = 0;
  const IterationCallback watch = [&](const Progress& progress) {
    if (std::exchange(reported, progress.iteration) == progress.iteration) return true;
    if (!on_iteration(progress)) return false;
    if (restarts_left > 0 && progress.iteration % slow == 0) masked = MaskedFeatures(risk);
    return masked.empty();
  };
  Tracker tracker(settings, watch);
  while (true) {
    parameters = run_auto(risk, null, tracker, parameters);
    const Status status = tracker.report().status;
    if (restarts_left-- == 0 || tracker.has_certificate) break;
    if (status != Status::cancelled && status != Status::max_iterations)
      masked = MaskedFeatures(risk, status == Status::separable);
    if (masked.empty()) break;
    std::exchange(masked, {}).restandardize(design, penalty.l2);
    risk.set_penalty(penalty);
  }
  return {std::move(parameters), tracker.report(), tracker.null_value};
}

/// The same for rows at hand.
template <OnDemand = {}>
Solution solve_auto(Design& design, const RowLoss& loss, const PenaltyWeights& penalty, const Auto& settings,
                    Matrix start, const IterationCallback& on_iteration) {
  design.standardize(penalty.l2);
  Risk risk(design, loss, penalty);
  return solve_risk(design, risk, NullFit(risk), penalty, settings, std::move(start), on_iteration);
}

/// A gradient is also small on a plateau, in a narrow valley, and on the way to infinity. So a named
/// optimizer's verdict is checked by going on from its result with `Auto`, which standardizes `design`.
/// The solution's objective is `unit` times the mean form.
template <OnDemand = {}>
void verify(Design& design, const RowLoss& loss, const PenaltyWeights& penalty, Solution& solution, double unit = 1) {
  constexpr double agreed = 1e-4;  // the share of the objective that `converged` may leave
  Report& report = solution.report;
  const bool claims = report.status == Status::converged;
  const bool ended_short = report.status == Status::stalled || report.status == Status::max_iterations;
  const bool unbounded = loss.traits().can_recede && sum_of(penalty.l1) + sum_of(penalty.l2) == 0;
  if ((!claims && !(ended_short && unbounded)) || penalty.custom != nullptr || !loss.traits().has_curvature) return;
  const Auto settings{.tolerance = unbounded ? Auto{}.tolerance : agreed / 16};
  const Report check = solve_auto(design, loss, penalty, settings, solution.parameters, {}).report;
  const double allowed = std::max(agreed, report.optimality) * objective_scale(report.objective, solution.null_value);
  if (check.status == Status::separable) {
    report.status = Status::separable;
  } else if (claims && (report.objective - unit * check.objective > allowed ||
                        (unbounded && check.status != Status::converged))) {
    report.status = Status::stalled;
  }
}

/// Minimizes the mean of a `loss` that has curvature, plus L1 and L2 penalties, with any optimizer.
template <Optimizer Method>
Solution solve(Design& design, const RowLoss& loss, const PenaltyWeights& penalty, const Method& optimizer,
               const Matrix& start, const IterationCallback& on_iteration) {
  if constexpr (std::same_as<Method, Auto>) {
    return solve_auto(design, loss, penalty, optimizer, start, on_iteration);
  } else {
    Solution solution = solve_named(design, loss, penalty, optimizer, start, on_iteration);
    verify(design, loss, penalty, solution);
    return solution;
  }
}

}  // namespace ridgeline::detail
