#pragma once

#include <ridgeline/engine/design/float_rows.hpp>
#include <ridgeline/engine/linalg/independent_columns.hpp>
#include <ridgeline/engine/newton/newton_state.hpp>
#include <ridgeline/engine/problem/sampled_preconditioner.hpp>
#include <ridgeline/engine/stopping/error_bound.hpp>

namespace ridgeline::detail {

/// A solution of H d = -gradient, and how far it can be trusted.
struct NewtonStep {
  Vector direction{};
  double decrement = infinity;  ///< the decrease that it promises, relative to the objective
  bool is_held_back = false;    ///< Curvature was added to shorten it, so that a small decrement means nothing.
  bool is_factored = false;
  bool is_accurate = false;  ///< It solves the system to within the tolerance, and H has lost no direction.
  bool has_true_curvature = false;
  bool has_flat_rows = false;
  bool is_rough = false;  ///< Its products were in single precision.
};

/// Tells the two causes of a singular Hessian apart. Dependent columns are harmless. But rows that have saturated can
/// take a direction with them, in which a step of zero proves nothing.
class RankCheck {
 public:
  [[nodiscard]] bool has_lost_rank(const Objective& objective, const Inverse& inverse) {
    if (!inverse.is_deficient()) return false;
    if (!full_rank_) {
      const auto uniform = [](const ScoredRows& some) { return unsaturated_weights(some, -1); };
      const CurvedRows rows = objective.curved(objective.iterate(), uniform);
      const Range all = objective.matrix().all_features();
      const Hessian hessian(rows, objective.l2(), all);
      full_rank_ = hessian.qr_inverse().rank();
      if (objective.loss().coupled() != nullptr) {
        // Such a loss may be flat along further directions at any scores, as within strata.
        const Matrix zeros = Matrix::Zero(objective.matrix().rows(), 1);
        const Hessian at_zero(objective.curved_by_loss({objective.iterate().x, zeros}), objective.l2(), all);
        *full_rank_ -= std::ssize(independent_columns(hessian.matrix())) - at_zero.qr_inverse().rank();
      }
    }
    return inverse.rank() < *full_rank_;
  }

 private:
  std::optional<Index> full_rank_;  // while every row has curvature
};

/// Computes Newton's steps, by a factorization or, only as accurately as is useful, by conjugate gradients (Nocedal and
/// Wright, 2006, section 7.1).
class NewtonStepper {
 public:
  NewtonStepper(NewtonState& state, bool factors) : state_(state), objective_(state.objective), factors_(factors) {}

  NewtonStep compute(double last_decrement) {
    const double slope = state_.at.gradient.norm();
    const bool is_held_back = holds_rows_back(last_decrement);
    const NewtonCurvature curvature(objective_, objective_.iterate(), state_.null.size, slope,
                                    is_held_back ? 1 : infinity);
    NewtonSystem system(curvature.rows, objective_.l2(), factors_);
    NewtonStep step{.is_held_back = is_held_back,
                    .is_factored = system.inverse().has_value(),
                    .has_true_curvature = curvature.is_exact,
                    .has_flat_rows = curvature.has_flat_rows};
    if (!step.is_factored) review_preconditioner(curvature.rows);
    step.is_rough = !step.is_factored && allows_floats_ && floats_suffice(system.sketch(), last_decrement);
    if (step.is_rough) system.precision = Precision::single;
    const Vector solution = step.is_factored ? solve_directly(system, step) : solve_iteratively(system, slope, step);
    step.direction = without_common_shift(-solution);
    step.decrement = state_.relative(state_.at.gradient.dot(solution) / 2);
    return step;
  }

  void stop_using_floats() { allows_floats_ = false; }

 private:
  /// While steps still promise much, no row may ask its score to move by more than a typical one. A rare feature of a
  /// badly misclassified row would else take a huge step, and cutting that short would halt all the others.
  [[nodiscard]] bool holds_rows_back(double decrement) const {
    const bool is_early = decrement > 1e-2 && state_.monitor.report().iterations <= 20;
    return is_early && !factors_ && objective_.loss().properties().may_be_unbounded;
  }

  Vector solve_directly(NewtonSystem& system, NewtonStep& step) {
    state_.monitor.name_method("Newton");
    const Inverse& inverse = *system.inverse();
    step.is_accurate = !rank_.has_lost_rank(objective_, inverse);
    // Steps cannot remove what the start has in the null space of dependent columns.
    if (inverse.is_deficient() && step.is_accurate && !std::exchange(has_projected_, true))
      state_.jump_to(project_on_range(system, state_.at.x).x);
    return inverse.solve(state_.at.gradient);
  }

  /// While steps promise much, products in single precision find them as well, in a third of the time. The penalty must
  /// stand well above their rounding.
  [[nodiscard]] bool floats_suffice(const HessianSketch& sketch, double decrement) const {
    const ProblemShape shape = objective_.shape();
    if (shape.is_sparse || shape.is_pooled || !FloatRows::keeps(shape.stored) ||
        decrement <= state_.monitor.tolerance())
      return false;
    const Index p = shape.features;
    return (objective_.l2().head(p).array() >= 1e-5 * sketch.diagonal.head(p).array()).all();
  }

  /// On dense rows, once conjugate gradients have cost about as much as a float Gram matrix would, they get one. It
  /// serves the later steps too. Dependent columns that have no penalty would let it stray into their null space.
  void review_preconditioner(const CurvedRows& rows) {
    const ProblemShape shape = objective_.shape();
    if (shape.is_sparse || shape.is_pooled || shape.scores > 1 || shape.features > 2 * direct_size ||
        !objective_.free_features().empty())
      return;
    if (inner_steps_ * dense_step_cost(shape) < newton_step_cost(shape)) return;
    sampled_.emplace(objective_, rows, random_);
    inner_steps_ = 0;
  }

  Vector solve_iteratively(NewtonSystem& system, double slope, NewtonStep& step) {
    state_.monitor.name_method("Newton with conjugate gradients");
    const double tolerance = state_.monitor.tolerance();
    const double forcing = step.is_held_back ? 0.3 : std::min(0.1, std::sqrt(slope / state_.null.size.derivative));
    const ErrorBound bound(system.sketch(), objective_.l2());
    step.is_accurate = slope == 0;
    const auto is_enough = [&](const Vector& residual) {
      const double left = state_.relative(bound(residual));
      step.is_accurate = slope == 0 || left <= tolerance;
      // Never stop before the first step: the point has just failed its test.
      return left <= tolerance / 8 && residual.norm() < slope / 2;
    };
    LinearSolution solution = sampled_ ? system.solve_with(*sampled_, state_.at.gradient, forcing, is_enough)
                                       : system.solve(state_.at.gradient, forcing, is_enough);
    inner_steps_ += solution.steps;
    step.is_accurate = step.is_accurate && !step.is_rough;
    // If conjugate gradients did not finish, the next step tries a factorization, unless this one did so in vain.
    factors_ = !solution.done && !factors_ && objective_.size() <= 2 * direct_size;
    return std::move(solution.x);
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

  NewtonState& state_;
  const Objective& objective_;
  bool factors_;
  bool has_projected_ = false;
  bool allows_floats_ = true;
  RankCheck rank_;
  std::optional<SampledPreconditioner> sampled_;
  Random random_{0};
  int inner_steps_ = 0;  // since it was built
};

}  // namespace ridgeline::detail
