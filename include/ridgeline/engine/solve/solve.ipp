#pragma once

#include <ridgeline/engine/first_order/named.hpp>
#include <ridgeline/engine/first_order/penalty_check.hpp>
#include <ridgeline/engine/solve.hpp>
#include <ridgeline/engine/solve/plan.hpp>
#include <ridgeline/engine/solve/stretched_copy.hpp>
#include <ridgeline/engine/solve/user_terms.hpp>
#include <ridgeline/engine/stopping/hidden_gain.hpp>
#include <ridgeline/engine/stopping/outlying_targets.hpp>
#include <ridgeline/views/make_design.hpp>

// From a `Problem` to a `Solution`: `solve` splits the problem into its parts, asks `plan` which methods suit, and runs
// them in turn under one `Monitor`.

namespace ridgeline::detail {

RIDGELINE_INLINE Solution solve(const Problem& problem, const Auto& settings, const Matrix& start,
                                const IterationCallback& on_iteration) try {
  ProblemShape each = shape_of(*problem.rows, problem.scores, 1, start.size() > 0);
  each.repeats = std::ssize(problem.parts);
  const Situation situation{each, problem.loss->properties(), properties_of(problem.penalty), problem.algorithms};
  if (can_stretch_copy(problem) && gains_by_stretched_copy(problem, situation)) {
    return solve_stretched_copy(problem, start, [&](const Problem& copy, const Matrix& from) {
      return solve(copy, settings, from, on_iteration);
    });
  }
  const Latch latch(on_iteration);
  const bool by_duals = each.repeats > 1 && plan(situation)[0].name == "dual ascent";
  const bool together = !by_duals && situation.is_least_squares();
  const Index count = together ? std::ssize(problem.parts) : 1;
  std::shared_ptr<const DualRows> dual_rows;
  return solve_separately(std::ssize(problem.parts) / count, start, latch, [&](Index first, const Matrix& from) {
    std::vector<RowLoss> losses;
    Estimate estimate{from};
    for (Index k = 0; k < count; ++k) {
      losses.push_back(problem.standardized_loss(first + k));
      if (from.size() > 0) losses[k].from_user(estimate.parameters, k);
    }

    // Dual ascent needs rows that no other part has standardized.
    const std::shared_ptr<StandardizedMatrix> rows = by_duals ? problem.design().clone() : problem.rows;
    const Subproblem part{*rows, losses, problem.penalty, each.repeats / count, by_duals ? &dual_rows : nullptr};
    Monitor monitor(settings, latch.callback(), problem.objective_factor, part.target_unit());
    if (problem.loss->properties().has_straight_tail) {
      solve_despite_outliers(part, solver_with(problem.algorithms), monitor, estimate);
    } else {
      follow_plan(problem.algorithms, part, monitor, estimate);
    }
    verify_optimum_is_finite(part, monitor, estimate.parameters);
    verify_no_hidden_gain(part, monitor, estimate.parameters);
    return in_user_terms(part, monitor, std::move(estimate));
  });
} catch (const std::bad_alloc&) {
  reject_for_lack_of_memory(concat("a fit to ", problem.rows->rows(), " rows of ", problem.features(), " features"));
}

/// A gradient is also small on a plateau, in a narrow valley, and on the way to infinity. So `Auto` goes on from a
/// named optimizer's result, and the status changes if it finds much to gain, no optimum, or no proof. The result
/// stays.
inline void verify_named(const Problem& problem, Index k, Monitor& monitor, const Estimate& estimate) {
  const Report& report = monitor.report();
  const LossProperties& loss = problem.loss->properties();
  const bool claims = report.status == Status::converged;
  const bool ended_short = report.status == Status::stalled || report.status == Status::max_iterations;
  const bool may_separate = may_run_off(loss, problem.penalty);
  if ((!claims && !(ended_short && may_separate)) || problem.penalty.custom != nullptr) return;
  const Auto settings{.tolerance = may_separate ? Auto{}.tolerance : unverified_share / 16};
  Solution check = solve(problem.part(k).with_own_rows(), settings, estimate.parameters, {});
  if (check.report.status == Status::cancelled) return static_cast<void>(monitor.end(Status::cancelled));
  const double allowed = std::max(unverified_share, report.optimality) *
                         objective_scale(report.objective - check.outlier_loss, check.null_value);
  if (check.report.status == Status::separable) {
    monitor.end_as_separable(std::move(check.separating));
  } else if (claims &&
             (report.objective - check.report.objective > allowed || check.report.status != Status::converged)) {
    monitor.end(Status::stalled);
  }
}

/// A stochastic optimizer claims only to have run its epochs. That is no success if they did harm.
inline void verify_completed(const Problem& problem, Index k, Monitor& monitor) {
  constexpr double noise = 0.01;  // of the steps, where no feature is of any use
  if (monitor.report().status != Status::completed || !problem.penalty.box.holds_zero()) return;
  if (problem.penalty.custom != nullptr && problem.penalty.groups() == nullptr) return;  // it may forbid zeros
  const Design& design = problem.design();
  Problem null = problem.part(k);
  null.rows = make_design(Matrix::Zero(design.rows(), 1), design.weights(), design.has_intercept());
  null.penalty = {Vector::Zero(1), Vector::Zero(1)};
  null.stretch = {};
  const Report best = solve(null, Auto{.tolerance = noise / 100}, {}, {}).report;
  if (best.objective > 0 && monitor.report().objective > (1 + noise) * best.objective) monitor.end(Status::stalled);
}

RIDGELINE_INLINE Solution solve_with(const Problem& problem, const NamedOptimizer& optimizer, const Matrix& start,
                                     const IterationCallback& on_iteration) {
  if (can_stretch_copy(problem) && problem.rows->is_sparse()) {
    return solve_stretched_copy(problem, start, [&](const Problem& copy, const Matrix& from) {
      return solve_with(copy, optimizer, from, on_iteration);
    });
  }
  const Latch latch(on_iteration);
  return solve_separately(std::ssize(problem.parts), start, latch, [&](Index k, const Matrix& from) {
    const RowLoss loss = problem.row_loss(k);
    const Subproblem part{*problem.rows, {&loss, 1}, problem.penalty};
    Monitor monitor({}, latch.callback(), problem.objective_factor);
    Estimate estimate{from};
    solve_by_named(part, optimizer, monitor, estimate);
    verify_named(problem, k, monitor, estimate);
    verify_completed(problem, k, monitor);
    if (problem.penalty.custom != nullptr) verify_custom_penalty(part, monitor, estimate);
    return in_user_terms(part, monitor, std::move(estimate));
  });
}

}  // namespace ridgeline::detail
