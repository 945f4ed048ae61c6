#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/proximal_newton/group_newton.hpp>
#include <ridgeline/engine/proximal_newton/l1_solver.hpp>
#include <ridgeline/engine/solve/plan.hpp>

namespace ridgeline::detail {

/// For a smooth loss under an L1 penalty or bounds.
RIDGELINE_INLINE Algorithm proximal_newton_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_for_newton() && !situation.penalty.is_custom && !situation.penalty.is_smooth();
  };
  const auto run = [](const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate) {
    return drops_rare_features(situation) ? solve_without_rare_features(part, monitor, estimate)
                                          : solve_by_proximal_newton(part, monitor, estimate);
  };
  return {"proximal newton", suits, run};
}

/// For a smooth loss under the group lasso.
RIDGELINE_INLINE Algorithm group_newton_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_for_newton() && situation.penalty.has_groups;
  };
  return {"group newton", suits, run_plainly<solve_by_group_newton>};
}

}  // namespace ridgeline::detail
