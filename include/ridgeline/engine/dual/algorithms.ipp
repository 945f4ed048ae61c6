#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/dual/barrier_solver.hpp>
#include <ridgeline/engine/dual/dual_ascent.hpp>
#include <ridgeline/engine/dual/multipliers.hpp>
#include <ridgeline/engine/solve/plan.hpp>

namespace ridgeline::detail {

/// Whether coordinate ascent on the dual is likely to beat the primal methods.
inline bool dual_is_quick(const Situation& situation) {
  const auto& [shape, loss, penalty, algorithms] = situation;
  if (loss.dual == DualForm::none || !penalty.is_ridge() || shape.is_pooled || !shape.is_fresh || shape.has_offsets)
    return false;
  const auto repeats = static_cast<double>(shape.repeats);
  // For the hinge it is the cheapest start on anything, and it watches its own progress.
  if (loss.dual == DualForm::hinge) return !is_small(repeats * barrier_fit_cost(shape, newton_step_cost(shape)));
  // For a smooth loss, the gap falls by a factor e in about 1 + kappa sweeps (Shalev-Shwartz and Zhang, 2013). Texts
  // under a strong penalty need this: conjugate gradients take two or three times as long on them.
  constexpr double most_kappa = 10;
  const double kappa = (loss.dual == DualForm::logistic  ? 0.25
                        : loss.dual == DualForm::squared ? 1.0
                                                         : 2.0) *
                       shape.row_influence / penalty.l2;
  return shape.is_sparse && !is_small(repeats * sparse_fit_cost(shape)) && 4 * shape.features >= shape.rows &&
         kappa < most_kappa;
}

/// For the hinge, and for large sparse problems with a strong L2 penalty.
RIDGELINE_INLINE Algorithm dual_ascent_algorithm() {
  const auto suits = [](const Situation& situation) {
    if (situation.is_least_squares() && (LinearSystem(situation).is_worth_factoring || situation.shape.parts > 1))
      return false;
    return dual_is_quick(situation);
  };
  return {"dual ascent", suits, run_plainly<solve_by_dual_ascent>};
}

/// For a loss with a kink, and for a smooth one with straight tails, which may be nearly kinked.
RIDGELINE_INLINE Algorithm interior_point_algorithm() {
  const auto suits = [](const Situation& situation) {
    const auto& [shape, loss, penalty, algorithms] = situation;
    if (penalty.is_custom || penalty.has_bounds || shape.scores > 1 || shape.is_pooled) return false;
    return situation.may_have_kink() ? situation.has_kink() : loss.has_straight_tail;
  };
  return {"interior point", suits, run_plainly<solve_by_interior_point>};
}

/// For any loss that may have a kink, under any penalty.
RIDGELINE_INLINE Algorithm multipliers_algorithm() {
  const auto suits = [](const Situation& situation) { return situation.may_have_kink(); };
  const auto run = [](const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate) {
    return solve_by_multipliers(part, solver_with(situation.algorithms), monitor, estimate);
  };
  return {"multipliers", suits, run};
}

}  // namespace ridgeline::detail
