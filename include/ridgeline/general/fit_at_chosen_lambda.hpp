#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/views/erased_matrix.hpp>

namespace ridgeline::detail {

/// Solves a regression at the lambda of least cross-validated error, which each column of `Y` chooses for itself.
/// `at_one` has the penalty at lambda = 1.
Solution solve_at_chosen_lambda(ErasedStatement at_one, const ErasedMatrix& X, const Matrix& Y,
                                const FitOptions& options);

/// The `fit` of a regression with an L1 penalty whose lambda is left out.
template <class Stated, DesignMatrix Data, Targets Y>
RegressorOf<Data, Y> fit_at_chosen_lambda(const Stated& open, const Data& X, const Y& y, const FitOptions& options) {
  const FitScope scope(options);
  const Stated statement = at_lambda_one(open).given(InputForm::of(X, options.offset));
  const auto response = checked_response(statement, X, y);
  return make_model<ScalarOf<Data>, outputs_of<Y>>(
      statement, response.classes,
      solve_at_chosen_lambda(statement.erased(), ErasedMatrix(X), response.targets, options), options.warn);
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/solve_at_chosen_lambda.ipp>
#endif
