#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/newton/newton.hpp>
#include <ridgeline/engine/newton/row_space.hpp>
#include <ridgeline/engine/solve/plan.hpp>

namespace ridgeline::detail {

/// A start for dense rows that are far fewer than the columns.
RIDGELINE_INLINE Algorithm row_space_algorithm() {
  const auto suits = [](const Situation& situation) {
    const auto& [shape, loss, penalty, algorithms] = situation;
    return situation.is_for_newton() && penalty.is_ridge() && !situation.may_have_kink() && !loss.has_straight_tail &&
           shape.is_fresh && row_space_pays(shape);
  };
  const auto run = [](const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate) {
    return start_in_row_space(part, solver_with(situation.algorithms), monitor, estimate);
  };
  return {"row space", suits, run};
}

/// For a smooth loss under an L2 penalty or none.
RIDGELINE_INLINE Algorithm newton_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_for_newton() && situation.penalty.is_smooth();
  };
  const auto run = [](const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate) {
    return solve_by_newton(part, newton_route(situation.shape), monitor, estimate);
  };
  return {"newton", suits, run};
}

}  // namespace ridgeline::detail
