#pragma once

#include <ridgeline/engine/algorithms.hpp>
#include <ridgeline/engine/least_squares/dual_cholesky.hpp>
#include <ridgeline/engine/least_squares/least_squares.hpp>
#include <ridgeline/engine/solve/plan.hpp>

namespace ridgeline::detail {

/// For more columns than rows.
RIDGELINE_INLINE Algorithm dual_cholesky_algorithm() {
  const auto suits = [](const Situation& situation) {
    const LinearSystem system(situation);
    return situation.is_least_squares() && system.is_worth_factoring && system.is_dual;
  };
  return {"dual cholesky", suits, run_plainly<solve_by_dual_cholesky>};
}

/// Cholesky, or QR if the columns are nearly dependent.
RIDGELINE_INLINE Algorithm factorization_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_least_squares() && LinearSystem(situation).is_worth_factoring;
  };
  return {"factorization", suits, run_plainly<solve_by_factorization>};
}

/// For a large system, and for sparse rows that are too many for QR.
RIDGELINE_INLINE Algorithm conjugate_gradients_algorithm() {
  const auto suits = [](const Situation& situation) {
    return situation.is_least_squares() && (!LinearSystem(situation).is_worth_factoring || situation.shape.is_sparse);
  };
  return {"conjugate gradients", suits, run_plainly<solve_by_conjugate_gradients>};
}

/// For a system that conjugate gradients have given up on, if it can still be factored.
RIDGELINE_INLINE Algorithm late_factorization_algorithm() {
  const auto suits = [](const Situation& situation) {
    const LinearSystem system(situation);
    const bool may_be_untried = !system.is_worth_factoring || (situation.shape.is_sparse && !system.is_dual);
    return situation.is_least_squares() && may_be_untried && system.unknowns <= direct_size;
  };
  return {"late factorization", suits, run_plainly<solve_by_factorization>};
}

}  // namespace ridgeline::detail
