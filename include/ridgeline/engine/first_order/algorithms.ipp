#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/first_order/custom_penalty.hpp>
#include <ridgeline/engine/first_order/penalty_check.hpp>
#include <ridgeline/engine/solve/plan.hpp>

namespace ridgeline::detail {

/// For a user's penalty, and for a multiclass loss without a curvature.
RIDGELINE_INLINE Algorithm proximal_gradient_algorithm() {
  const auto suits = [](const Situation& situation) {
    const PenaltyProperties& penalty = situation.penalty;
    return situation.is_for_descent() && ((penalty.is_custom && !penalty.has_groups) || !situation.loss.allows_newton);
  };
  const auto run = [](const Subproblem& part, const Situation& /*situation*/, Monitor& monitor, Estimate& estimate) {
    const bool is_over = solve_by_proximal_gradient(part, monitor, estimate);
    verify_custom_penalty(part, monitor, estimate);
    return is_over;
  };
  return {"proximal gradient", suits, run};
}

}  // namespace ridgeline::detail
