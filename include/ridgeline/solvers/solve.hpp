#pragma once

#include <ridgeline/solvers/dual/barrier_solver.hpp>
#include <ridgeline/solvers/dual/dual_ascent.hpp>
#include <ridgeline/solvers/dual/multipliers.hpp>
#include <ridgeline/solvers/first_order/custom_penalty.hpp>
#include <ridgeline/solvers/first_order/penalty_check.hpp>
#include <ridgeline/solvers/l1/group_newton.hpp>
#include <ridgeline/solvers/l1/l1_solver.hpp>
#include <ridgeline/solvers/least_squares/dual_cholesky.hpp>
#include <ridgeline/solvers/least_squares/least_squares.hpp>
#include <ridgeline/solvers/newton/newton.hpp>
#include <ridgeline/solvers/newton/row_space.hpp>
#include <ridgeline/solvers/solvers.hpp>
#include <ridgeline/solvers/stopping/wild_targets.hpp>

// From a `Problem` to a `Solution`: `solve` splits the problem into its parts, asks `plan` which methods suit, and runs
// them in turn under one `Monitor`.

namespace ridgeline::detail {

inline Shape shape_of(const StandardizedMatrix& rows, Index scores, Index parts, bool has_start) {
  Shape shape = size_of(rows, scores);
  shape.parts = parts;
  shape.varying_columns = (rows.spread().array() > 0).count() + (rows.has_intercept() ? 1 : 0);
  shape.row_influence =
      (rows.spread().squaredNorm() + rows.mean().squaredNorm()) * rows_of_targets(rows).weights().squaredNorm();
  shape.is_fresh = !has_start && !rows.is_standardized();
  return shape;
}

inline PenaltyProperties properties_of(const PenaltyWeights& penalty) {
  return {.is_custom = penalty.custom != nullptr,
          .has_l1 = penalty.l1.sum() > 0,
          .is_even = (penalty.l2.array() == penalty.l2[0]).all(),
          .l2 = penalty.l2[0],
          .has_bounds = !penalty.box.empty(),
          .has_groups = penalty.groups() != nullptr};
}

template <Reach reach>
void follow_plan(const Subproblem& part, Monitor& monitor, Estimate& estimate);

/// Improves `estimate` by one method. Returns true if the fit is over, and false if the next method should go on.
template <Reach reach>
bool run(Algorithm method, const Plan& chosen, const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  using enum Algorithm;
  if constexpr (reaches(reach, dual_ascent)) {
    if (method == dual_ascent) return solve_by_dual_ascent(part, monitor, estimate);
  }
  if constexpr (reaches(reach, row_space)) {
    if (method == row_space) return start_in_row_space(part, &follow_plan<reach>, monitor, estimate);
  }
  if constexpr (reaches(reach, factorization)) {
    if (method == dual_cholesky) return solve_by_dual_cholesky(part, monitor, estimate);
    if (method == factorization) return solve_by_factorization(part, monitor, estimate);
  }
  if constexpr (reaches(reach, conjugate_gradients)) {
    if (method == conjugate_gradients) return solve_by_conjugate_gradients(part, monitor, estimate);
  }
  if constexpr (reaches(reach, newton)) {
    const NewtonRoute route{chosen.starts_with_lbfgs, method == newton, chosen.ends_with_newton};
    if (method == newton || method == newton_cg) return solve_by_newton(part, route, monitor, estimate);
  }
  if constexpr (reaches(reach, proximal_newton)) {
    if (method == proximal_newton) {
      return chosen.drops_rare_features ? solve_without_rare_features(part, monitor, estimate)
                                        : solve_by_proximal_newton(part, monitor, estimate);
    }
  }
  if constexpr (reaches(reach, group_newton)) {
    if (method == group_newton) return solve_by_group_newton(part, monitor, estimate);
  }
  if constexpr (reaches(reach, proximal_gradient)) {
    if (method == proximal_gradient) {
      const bool is_over = solve_by_proximal_gradient(part, monitor, estimate);
      verify_custom_penalty(part, monitor, estimate);
      return is_over;
    }
  }
  if constexpr (reaches(reach, interior_point)) {
    if (method == interior_point) return solve_by_interior_point(part, monitor, estimate);
  }
  if constexpr (reaches(reach, multipliers)) {
    if (method == multipliers) return solve_by_multipliers(part, &follow_plan<reach>, monitor, estimate);
  }
  throw Error("the planned method was not compiled: reach_of must cover all that plan can choose");
}

template <Reach reach>
void follow_plan(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  Shape shape = shape_of(part.rows, part.loss().outputs(), std::ssize(part.losses), estimate.parameters.size() > 0);
  shape.repeats = part.repeats;
  shape.has_offsets = part.loss().has_offsets();
  const Plan chosen = plan(shape, part.loss().properties(), properties_of(part.penalty));
  for (const Algorithm& method : chosen.methods) {
    const bool is_trial = &method == &chosen.methods.front() && chosen.methods.size() > 1;
    monitor.begin_method(is_trial ? chosen.trial_iterations : Monitor::no_limit);
    if (run<reach>(method, chosen, part, monitor, estimate)) return;
  }
}

/// Methods leave a constant feature at zero, which its bounds may exclude. This moves it to the nearer one, which the
/// intercept makes up for, and returns what that adds to the penalty.
inline double move_within_bounds(const Subproblem& part, Matrix& W) {
  double added = 0;
  for (Index j = 0; j < part.rows.features() && !part.penalty.box.empty(); ++j) {
    for (Index k = 0; k < W.cols(); ++k) {
      const double before = std::exchange(W(j, k), part.penalty.box.clamp(j, W(j, k)));
      if (before == W(j, k)) continue;
      W(part.rows.features(), k) -= part.rows.mean()[j] * (W(j, k) - before);
      if (before == 0) added += part.penalty.l1[j] * std::abs(W(j, k)) + part.penalty.l2[j] * W(j, k) * W(j, k) / 2;
    }
  }
  return added;
}

/// A method's result, which is for the user's features already, as the solution for the user's target.
inline Solution in_user_terms(const Subproblem& part, const Monitor& monitor, Estimate estimate) {
  Matrix& W = estimate.parameters;
  for (Index k = 0; k < std::ssize(part.losses); ++k) part.losses[k].to_user(W, k);
  const double added_penalty = move_within_bounds(part, W);
  // A multiclass loss with `curvature` promises to ignore a shift of all the scores.
  if (part.loss().is_multiclass() && part.loss().properties().allows_newton) centre_classes(W, !part.penalty.is_zero());
  Solution solution{std::move(W), monitor.report(), monitor.reported_null_value()};
  solution.report.objective += added_penalty;
  solution.duals.push_back(std::move(estimate.duals));
  if (solution.report.status == Status::separable) solution.separating = monitor.separating;
  solution.wild_loss = monitor.reported_wild_loss();
  return solution;
}

/// Minimizes the objective of `problem` by the methods that suit it. `start` is empty, or has the shape of the result.
template <Reach reach>
Solution Solvers<reach>::solve(const Problem& problem, const Auto& settings, const Matrix& start,
                               const IterationCallback& on_iteration) {
  const Latch latch(on_iteration);
  Shape each = shape_of(*problem.rows, problem.scores, 1, start.size() > 0);
  each.repeats = std::ssize(problem.parts);
  const bool by_duals =
      each.repeats > 1 &&
      plan(each, problem.loss->properties(), properties_of(problem.penalty)).methods[0] == Algorithm::dual_ascent;
  const bool together = !by_duals && is_least_squares(each, problem.loss->properties(), properties_of(problem.penalty));
  const Index count = together ? std::ssize(problem.parts) : 1;
  return solve_separately(std::ssize(problem.parts) / count, start, latch, [&](Index first, const Matrix& from) {
    std::vector<RowLoss> losses;
    Estimate estimate{from};
    for (Index k = 0; k < count; ++k) {
      losses.push_back(problem.standardized_loss(first + k));
      if (from.size() > 0) losses[k].from_user(estimate.parameters, k);
    }
    // Dual ascent needs rows that no other part has standardized.
    const std::shared_ptr<StandardizedMatrix> rows = by_duals ? problem.design().clone() : problem.rows;
    const Subproblem part{*rows, losses, problem.penalty, each.repeats / count};
    Monitor monitor(settings, latch.callback(), problem.objective_factor, part.target_unit());
    if (problem.loss->properties().has_straight_tail) {
      solve_despite_wild_targets(part, &follow_plan<reach>, monitor, estimate);
    } else {
      follow_plan<reach>(part, monitor, estimate);
    }
    verify_optimum_is_finite(part, monitor, estimate.parameters);
    return in_user_terms(part, monitor, std::move(estimate));
  });
}

/// A gradient is also small on a plateau, in a narrow valley, and on the way to infinity. So `Auto` goes on from a
/// named optimizer's result, and the status changes if it finds much to gain, no optimum, or no proof. The result
/// stays.
template <Reach reach>
void verify_named(const Problem& problem, Index k, Monitor& monitor, const Estimate& estimate) {
  const Report& report = monitor.report();
  const LossProperties& loss = problem.loss->properties();
  const bool claims = report.status == Status::converged;
  const bool ended_short = report.status == Status::stalled || report.status == Status::max_iterations;
  const bool may_separate = may_run_off(loss, problem.penalty);
  if ((!claims && !(ended_short && may_separate)) || problem.penalty.custom != nullptr) return;
  const Auto settings{.tolerance = may_separate ? Auto{}.tolerance : unverified_share / 16};
  Solution check = Solvers<reach>::solve(problem.part(k).with_own_rows(), settings, estimate.parameters, {});
  if (check.report.status == Status::cancelled) return static_cast<void>(monitor.end(Status::cancelled));
  const double allowed = std::max(unverified_share, report.optimality) *
                         objective_scale(report.objective - check.wild_loss, check.null_value);
  if (check.report.status == Status::separable) {
    monitor.end_as_separable(std::move(check.separating));
  } else if (claims &&
             (report.objective - check.report.objective > allowed || check.report.status != Status::converged)) {
    monitor.end(Status::stalled);
  }
}

/// The same by an optimizer that the user named. It works in the user's coordinates, on rows not yet standardized.
template <Reach reach>
Solution Solvers<reach>::solve(const Problem& problem, const NamedOptimizer& optimizer, const Matrix& start,
                               const IterationCallback& on_iteration) {
  const Latch latch(on_iteration);
  return solve_separately(std::ssize(problem.parts), start, latch, [&](Index k, const Matrix& from) {
    const RowLoss loss = problem.row_loss(k);
    const Subproblem part{*problem.rows, {&loss, 1}, problem.penalty};
    Monitor monitor({}, latch.callback(), problem.objective_factor);
    Estimate estimate{from};
    solve_by_named(part, optimizer, monitor, estimate);
    verify_named<reach>(problem, k, monitor, estimate);
    if constexpr (reaches(reach, Algorithm::proximal_gradient)) verify_custom_penalty(part, monitor, estimate);
    return in_user_terms(part, monitor, std::move(estimate));
  });
}

}  // namespace ridgeline::detail
