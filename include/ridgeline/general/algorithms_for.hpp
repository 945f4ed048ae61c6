#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/penalty_weights.hpp>
#include <ridgeline/views/erased_loss.hpp>

namespace ridgeline::detail {

/// The algorithms for a loss and a kind of penalty, in the order in which `Auto` tries them. Without
/// RIDGELINE_PRECOMPILED, a file generates code only for those that its statements list.
template <Loss L, PenaltyKind penalty, bool may_be_pooled = false>
Algorithms algorithms_for() {
  constexpr LossProperties loss = properties_of_loss<L>;
  constexpr bool may_have_kink = loss.smoothness != Smoothness::smooth && loss.task != Task::multiclass;
  constexpr bool may_be_straight =
      may_have_kink || (loss.task == Task::regression && !loss.is_quadratic && !loss.is_coupled);
  Algorithms list;
  if constexpr (loss.dual != DualForm::none) list.push_back(dual_ascent_algorithm());
  if constexpr (loss.is_quadratic) {
    list.insert(list.end(), {dual_cholesky_algorithm(), factorization_algorithm(), conjugate_gradients_algorithm(),
                             late_factorization_algorithm()});
  }
  if constexpr (!loss.is_quadratic || may_be_pooled)
    list.insert(list.end(), {row_space_algorithm(), newton_algorithm()});
  if constexpr (penalty == PenaltyKind::elastic_net || penalty == PenaltyKind::groups)
    list.push_back(proximal_newton_algorithm());
  if constexpr (penalty == PenaltyKind::prox_only || !loss.allows_newton) list.push_back(proximal_gradient_algorithm());
  if constexpr (may_be_straight) list.push_back(interior_point_algorithm());
  if constexpr (may_have_kink) list.push_back(multipliers_algorithm());
  return list;
}

}  // namespace ridgeline::detail
