#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/proximal_newton/single_fit.hpp>

namespace ridgeline::detail {

/// For a smooth loss under an L1 penalty, bounds or groups.
RIDGELINE_INLINE Algorithm proximal_newton_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_for_newton() && situation.penalty.has_blocks();
  };
  const auto run = [](const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate) {
    return drops_rare_features(situation) ? solve_without_rare_features(part, monitor, estimate)
                                          : solve_by_proximal_newton(part, monitor, estimate);
  };
  return {"proximal newton", suits, run};
}

}  // namespace ridgeline::detail
