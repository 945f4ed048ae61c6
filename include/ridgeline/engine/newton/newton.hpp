#pragma once

#include <ridgeline/engine/newton/newton_step.hpp>
#include <ridgeline/engine/newton/quasi_newton_start.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// Which phases a fit has, and how it begins to solve its linear systems.
struct NewtonRoute {
  bool starts_with_lbfgs;
  bool factors;           ///< It factors the Hessian, in place of conjugate gradients.
  bool ends_with_newton;  ///< The problem is small, so it goes on to the last digits before it tests the gap.
};

inline NewtonRoute newton_route(const ProblemShape& shape) {
  constexpr double least_sampled_cost = 2e7;  // of a Newton step; below it, a sample saves less than it costs
  const Index columns = shape.features + 1;
  const bool is_small_work = is_small(newton_step_cost(shape));
  // Applying a dense factor must cost less than a pass.
  const bool is_narrow = shape.is_sparse ? !shape.is_pooled && shape.scores == 1 && columns * columns <= shape.stored
                                         : columns <= 2 * direct_size;
  const bool samples = is_narrow && newton_step_cost(shape) > least_sampled_cost && shape.rows >= 2 * columns;
  return {samples, is_small_work || (samples && columns * shape.scores <= direct_size), is_small_work};
}

/// The proof of convergence where there is no duality gap, as without a penalty. A step is "idle" if it is accurate,
/// promises a decrease within the tolerance, and is not on the way to infinity. It is "tiny" if it also barely moves
/// any score. Two tiny steps in a row show the optimum. Where the loss is flat on some rows, their scores are free to
/// move, and a longer run of idle steps shows it.
class IdleSteps {
 public:
  void count(const NewtonStep& step, bool is_idle, bool is_tiny) {
    flat_ = is_idle && step.has_flat_rows && step.has_true_curvature ? flat_ + 1 : 0;
    tiny_ = is_tiny ? (step.has_true_curvature ? tiny_ + 1 : 1) : 0;
  }

  [[nodiscard]] bool last_was_tiny() const { return tiny_ > 0; }
  [[nodiscard]] bool have_begun() const { return tiny_ > 0 || flat_ > 0; }
  [[nodiscard]] bool show_optimum() const { return tiny_ >= 2 || flat_ >= 5; }

 private:
  int tiny_ = 0;
  int flat_ = 0;
};

/// Newton's method for a smooth loss with an L2 penalty or none (Nocedal and Wright, 2006, chapters 3 and 7). It stops
/// on the duality gap, on `IdleSteps`, or when it finds separation.
class NewtonSolver {
 public:
  NewtonSolver(Objective& objective, const NullModel& null, NewtonRoute route, Monitor& monitor)
      : state_{objective, null, monitor}, monitor_(monitor), route_(route) {}

  Vector solve(Vector start) {
    state_.move_to(std::move(start));
    if (!(state_.at.value <= state_.null.size.value)) state_.move_to(state_.null.x);  // it was worse than none
    if (route_.starts_with_lbfgs && QuasiNewtonStart(state_, route_.ends_with_newton).run()) return state_.at.x;
    iterate();
    if (monitor_.report().status == Status::stalled) test_stalled_point();
    return state_.at.x;
  }

 private:
  void iterate() {
    NewtonStepper stepper(state_, route_.factors);
    NewtonStep step;
    while (!state_.ends_by_complete_separation() && !ends_here(step.decrement)) {
      step = stepper.compute(step.decrement);
      const Separation separation = look_for_separation(step);
      if (state_.ends_by(separation)) return;
      const bool is_idle = gains_little(step) && step.is_accurate && separation.is_ruled_out();
      idle_.count(step, is_idle, is_idle && barely_moves(step));
      if (!take(step, stepper)) return;
    }
  }

  /// Shows the monitor the gap, or the last step's `decrement` where that is the only evidence.
  bool ends_here(double decrement) {
    const double gap = route_.ends_with_newton && !idle_.last_was_tiny() ? infinity : state_.gap();
    const bool is_proved = gap <= monitor_.tolerance();
    const bool shows_gap = is_proved || (gap < infinity && !idle_.show_optimum());
    return monitor_.ends_at(state_.at.value, shows_gap ? gap : decrement, is_proved || idle_.show_optimum());
  }

  [[nodiscard]] bool gains_little(const NewtonStep& step) const {
    return step.decrement <= monitor_.tolerance() && !step.is_held_back;
  }

  /// Steps also gain little on the way to infinity.
  [[nodiscard]] Separation look_for_separation(const NewtonStep& step) const {
    if (!gains_little(step) || !may_separate(state_.objective)) return {};
    Separation from_point = find_separation(state_.objective, state_.at.x, step.is_factored);
    if (from_point.verdict != Separation::Verdict::unknown) return from_point;
    // Conjugate gradients project obliquely, which can turn that direction round. The step has little else in it.
    Separation from_step = find_separation(state_.objective, step.direction, step.is_factored);
    return from_step.is_found() ? from_step : from_point;
  }

  [[nodiscard]] bool barely_moves(const NewtonStep& step) const {
    const Objective& objective = state_.objective;
    return state_.null.size.barely_moves(objective, objective.iterate(), objective.matrix().all_features(),
                                         step.direction);
  }

  /// A tiny step is taken whole, since its gain is lost in rounding. Returns false if the fit ends.
  bool take(const NewtonStep& step, NewtonStepper& stepper) {
    if (idle_.last_was_tiny() && state_.jump_to(state_.at.x + step.direction)) return true;
    const auto evaluate = [&](Vector x) { return state_.objective.evaluate(std::move(x)); };
    const Step outcome = wolfe_search(evaluate, state_.at, step.direction, 1);
    if (outcome == Step::failed) stepper.stop_using_floats();
    if (outcome == Step::taken || (outcome == Step::failed && (idle_.have_begun() || step.is_rough))) return true;
    state_.end(outcome == Step::failed ? Status::stalled : Status::diverged);
    return false;
  }

  /// Rounding may have stopped the steps at the optimum. A loss that is never negative bounds its own gap.
  void test_stalled_point() {
    const bool has_floor = !state_.objective.loss().properties().may_be_unbounded;
    const double dual_gap = state_.gap();
    const double gap = std::min(dual_gap, has_floor ? state_.relative(state_.at.value) : infinity);
    if (!(gap <= monitor_.tolerance())) return;
    monitor_.record(state_.at.value, gap);
    monitor_.end(Status::converged);
  }

  NewtonState state_;
  Monitor& monitor_;
  NewtonRoute route_;
  IdleSteps idle_;
};

inline bool solve_by_newton(const Subproblem& part, NewtonRoute route, Monitor& monitor, Estimate& estimate) {
  route.ends_with_newton =
      route.ends_with_newton && monitor.can_spare(newton_step_cost(size_of(part.rows, part.loss().outputs())));
  part.rows.standardize(part.penalty.l2);
  PrimalRun run(part);
  const auto newton = [&](const Vector& start) {
    return NewtonSolver(run.objective, run.null, route, monitor).solve(start.size() > 0 ? start : run.null.x);
  };
  estimate = {run.minimize(newton, part.penalty, std::move(estimate.parameters), monitor)};
  return !monitor.gave_up();
}

}  // namespace ridgeline::detail
