#pragma once

#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

class Design;

/// A `Design` on the rows of X that have weight. `input_epsilon` is the rounding of the user's numbers.
std::shared_ptr<Design> design_over(DenseView X, const Vector& weights, bool fit_intercept, double input_epsilon);
std::shared_ptr<Design> design_over(SparseLines X, const Vector& weights, bool fit_intercept, double input_epsilon);
std::shared_ptr<Design> design_over(const MixedMatrix& X, const Vector& weights, bool fit_intercept);

/// The rows of `A` that `design` kept of X.
Matrix kept_rows_of(Matrix A, const Design& design);

/// Validates `X` and `weights`, and wraps them. A dense `X` must outlive the result.
template <DesignMatrix Data>
std::shared_ptr<Design> make_design(const Data& X, const Vector& weights, bool fit_intercept) {
  [[maybe_unused]] constexpr double rounding = std::numeric_limits<ScalarOf<Data>>::epsilon();
  check_not_empty(X.rows(), X.cols());
  if constexpr (Mixed<Data>) {
    return design_over(X, weights, fit_intercept);
  } else if constexpr (Sparse<Data>) {
    return design_over(SparseLines{compress(X), Data::IsRowMajor}, weights, fit_intercept, rounding);
  } else {
    return design_over(DenseView(X), weights, fit_intercept, rounding);
  }
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/make_design.ipp>
#endif
