#pragma once

#include <ridgeline/engine/minimize/quasi_newton.hpp>
#include <ridgeline/engine/problem/sampled_preconditioner.hpp>
#include <ridgeline/engine/stopping/duality_gap.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// What `plan` decides for `NewtonSolver`; see `Plan`.
struct NewtonRoute {
  bool starts_with_lbfgs;
  bool factors;  ///< It factors the Hessian, in place of conjugate gradients.
  bool ends_with_newton;
};

/// Newton's method for a smooth loss with an L2 penalty or none (Nocedal and Wright, 2006, chapters 3 and 7).
///
/// 1. On tall dense data, take L-BFGS steps first, preconditioned by the Hessian of a sample of the rows.
/// 2. Solve H d = -gradient, by a factorization or, only as accurately as is useful, by conjugate gradients.
/// 3. Search along d for a point that meets the Wolfe conditions, and repeat from 2.
///
/// A step is "tiny" if it is exact, promises a decrease within the tolerance, and barely moves any score. The method
/// stops on the duality gap, which a small problem tests only after a tiny step. Without a penalty there is no gap, and
/// it stops after two tiny steps in a row, unless it finds separation: steps also become tiny on the way to infinity.
class NewtonSolver {
 public:
  NewtonSolver(Objective& objective, const NullModel& null, NewtonRoute route, Monitor& monitor)
      : objective_(objective), null_(null), monitor_(monitor), route_(route) {}

  Vector solve(Vector start) {
    at_ = objective_.evaluate(std::move(start));
    if (!(at_.value <= null_.size.value)) at_ = objective_.evaluate(null_.x);  // a warm start may be worse than none
    if (route_.starts_with_lbfgs && run_quasi_newton()) return at_.x;
    run_newton();
    if (report().status != Status::stalled) return at_.x;
    // A loss is never negative, so the objective bounds its own gap.
    const double last_gap =
        std::min(gap(), objective_.loss().properties().may_be_unbounded ? infinity : relative(at_.value));
    if (last_gap <= monitor_.tolerance()) {
      monitor_.record(at_.value, last_gap);
      monitor_.end(Status::converged);
    }
    return at_.x;
  }

 private:
  /// Where the loss is flat on some rows, their scores are free to move, and only a longer run of exact steps
  /// that promise nothing shows the optimum.
  static constexpr int most_flat_steps = 5;

  [[nodiscard]] const Report& report() const { return monitor_.report(); }
  double gap() {
    const double error = certified_gap(objective_, at_, null_, monitor_.tolerance());
    monitor_.has_certificate = error <= monitor_.tolerance();
    return error;
  }

  /// Takes a step without a line search, unless it raises the objective. Returns whether it did.
  bool jump_to(Vector x) {
    Point next = objective_.evaluate(std::move(x));
    constexpr double rounding = 1e-10;  // generous, since scores may cancel
    const bool fine = is_finite(next) && std::isfinite(next.x.sum()) && relative(next.value - at_.value) <= rounding;
    at_ = fine ? std::move(next) : objective_.evaluate(at_.x);
    return fine;
  }

  [[nodiscard]] double relative(double error) const { return relative_error(error, at_.value, null_.size.value); }

  bool end(Status status) {
    monitor_.record(at_.value, report().optimality);
    return monitor_.end(status);
  }

  bool end_as_separable(Indices features) {
    monitor_.separating = std::move(features);
    return end(Status::separable);
  }

  /// Returns true if the fit is over, and false to hand over to Newton's method.
  bool run_quasi_newton() {
    constexpr int memory = 20;
    constexpr int most_steps = 200;      // far more than a well-preconditioned problem takes
    constexpr double stale = 0.85;       // the Hessian has changed once the loss falls to this share
    constexpr double nearly_done = 100;  // tolerances; the few steps that are left would not repay a new Hessian
    monitor_.name_method("preconditioned L-BFGS");
    QuasiNewton method(memory);
    Random random(0);
    std::optional<SampledPreconditioner> preconditioner;
    double built_at = infinity;
    int next_build = 0;
    for (int step = 0; step < most_steps; ++step) {
      if (separates_all(objective_)) return end_as_separable(features_along(objective_.matrix(), at_.x));
      const double error = gap();
      const bool done = error <= monitor_.tolerance();
      if (done && route_.ends_with_newton) return false;
      // With no usable gap, go on only while progress is clear; Newton's method gives the proof.
      const bool looks_ahead = preconditioner && (error == infinity || step % 8 == 0);
      const double promised = looks_ahead ? relative(at_.gradient.dot((*preconditioner)(at_.gradient))) : infinity;
      if (!done && promised < monitor_.tolerance() * (error < infinity ? 1e-6 : 1e-2)) return false;
      if (monitor_.ends_at(at_.value, error, done)) return report().status != Status::stalled;
      const bool is_due = step == next_build && error > nearly_done * monitor_.tolerance();
      if (!preconditioner || is_due || (at_.value < stale * built_at && step % 2 == 1)) {
        const NewtonCurvature local(objective_, objective_.iterate(), null_.size, at_.gradient.norm());
        preconditioner.emplace(objective_, local.rows, random);
        method.forget();
        built_at = at_.value;
        next_build = 3 * step + 3;
      }
      const auto evaluate = [&](Vector x) { return objective_.evaluate(std::move(x)); };
      if (method.step(evaluate, at_, *preconditioner, 1) != Step::taken) break;
    }
    at_ = objective_.evaluate(at_.x);
    return false;
  }

  void run_newton() {
    double decrement = infinity;
    while (!separates_all(objective_)) {
      const double error = route_.ends_with_newton && tiny_steps_ == 0 ? infinity : gap();
      const bool done = error <= monitor_.tolerance() || tiny_steps_ >= 2 || flat_steps_ >= most_flat_steps;
      const bool by_gap = error <= monitor_.tolerance() || (!done && error < infinity);
      if (monitor_.ends_at(at_.value, by_gap ? error : decrement, done) || newton_step(decrement)) return;
    }
    end_as_separable(features_along(objective_.matrix(), at_.x));
  }

  /// While steps still promise much, no row may ask its score to move by more than a typical one. A rare feature of a
  /// badly misclassified row would else take a huge step, and cutting that short would halt all the others.
  [[nodiscard]] bool holds_rows_back(double decrement) const {
    const bool is_early = decrement > 1e-2 && report().iterations <= 20;
    return is_early && !route_.factors && objective_.loss().properties().may_be_unbounded;
  }

  /// Returns true if the fit is over.
  bool newton_step(double& decrement) {
    const double slope = at_.gradient.norm();
    const bool is_held_back = holds_rows_back(decrement);
    const NewtonCurvature local(objective_, objective_.iterate(), null_.size, slope, is_held_back ? 1 : infinity);
    const NewtonSystem system(local.rows, objective_.l2(), route_.factors);
    const auto& inverse = system.inverse();
    monitor_.name_method(inverse ? "Newton" : "Newton with conjugate gradients");
    const bool sees_all = !inverse || !inverse->is_deficient() || inverse->rank() >= full_rank();
    if (inverse && inverse->is_deficient() && sees_all && !std::exchange(projected_, true)) {
      jump_to(system.visible_part(at_.x).x);  // steps cannot remove what the loss does not see
    }

    const double reduction = is_held_back ? 0.3 : std::min(0.1, std::sqrt(slope / null_.size.derivative));
    bool exact = inverse.has_value();
    const LinearSolution solution = system.solve(at_.gradient, reduction, [&](const Vector& residual) {
      // Never stop before the first step: the point has just failed its test.
      const double left = relative(system.error_bound(residual));
      exact = left <= monitor_.tolerance();
      return left <= monitor_.tolerance() / 8 && residual.norm() < slope / 2;
    });
    // The route changes if the factorization was out of reach, or if conjugate gradients did not finish.
    route_.factors = inverse || (!solution.done && !route_.factors && objective_.size() <= 2 * direct_size);
    const Vector direction = without_common_shift(-solution.x);
    decrement = relative(at_.gradient.dot(solution.x) / 2);

    const bool gains_little = decrement <= monitor_.tolerance() && !is_held_back;
    Separation separation;
    if (gains_little && may_separate(objective_)) separation = find_separation(objective_, at_.x, inverse.has_value());
    if (separation.is_found()) return end_as_separable(std::move(separation.features));
    const bool is_last = gains_little && separation.is_ruled_out() && (exact || slope == 0) && sees_all;
    flat_steps_ = is_last && local.has_flat_rows && local.is_exact ? flat_steps_ + 1 : 0;
    const Range all = objective_.matrix().all_features();
    const bool tiny = is_last && null_.size.barely_moves(objective_, objective_.iterate(), all, direction);
    tiny_steps_ = tiny ? (local.is_exact ? tiny_steps_ + 1 : 1) : 0;
    if (tiny && jump_to(at_.x + direction)) return false;
    const Step step = wolfe_search([&](Vector x) { return objective_.evaluate(std::move(x)); }, at_, direction, 1);
    if (step == Step::taken || (step == Step::failed && (flat_steps_ > 0 || tiny_steps_ > 0))) return false;
    return end(step == Step::failed ? Status::stalled : Status::diverged);
  }

  /// Without a penalty, a shift of all classes' parameters changes nothing, but a large one would cost the scores
  /// digits.
  [[nodiscard]] Vector without_common_shift(Vector step) const {
    Eigen::Map<Matrix> by_class(step.data(), objective_.matrix().cols(), objective_.outputs());
    for (Index j = 0; objective_.loss().is_multiclass() && j < by_class.rows(); ++j) {
      if (objective_.is_free(j)) by_class.row(j).array() -= by_class.row(j).mean();
    }
    return step;
  }

  /// The rank of the Hessian while every row has curvature. A lower one means that rows have saturated
  /// and taken a direction with them, in which a step of zero proves nothing.
  Index full_rank() {
    if (full_rank_) return *full_rank_;
    const auto uniform = [](const ScoredRows& some) { return unsaturated_weights(some, -1); };
    const CurvedRows rows = objective_.curved(objective_.iterate(), uniform);
    return full_rank_.emplace(Hessian(rows, objective_.l2(), objective_.matrix().all_features()).qr_inverse().rank());
  }

  Objective& objective_;
  const NullModel& null_;
  Monitor& monitor_;
  NewtonRoute route_;
  bool projected_ = false;
  int tiny_steps_ = 0;
  int flat_steps_ = 0;
  std::optional<Index> full_rank_;
  Point at_;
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

inline NewtonRoute newton_route(const Shape& shape) {
  constexpr double least_sampled_cost = 2e7;  // of a Newton step; below it, a sample saves less than it costs
  const Index columns = shape.features + 1;
  const bool is_small_work = is_small(newton_step_cost(shape));
  // Applying a dense factor must cost less than a pass.
  const bool is_narrow = shape.is_sparse ? !shape.is_pooled && shape.scores == 1 && columns * columns <= shape.stored
                                         : columns <= 2 * direct_size;
  const bool samples = is_narrow && newton_step_cost(shape) > least_sampled_cost && shape.rows >= 2 * columns;
  return {samples, is_small_work || (samples && columns * shape.scores <= direct_size), is_small_work};
}

}  // namespace ridgeline::detail
