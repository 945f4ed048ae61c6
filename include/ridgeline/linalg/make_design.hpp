#pragma once

#include <ridgeline/linalg/dense_view.hpp>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/linalg/sparse_input.hpp>

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/linalg/dense_design.hpp>
#include <ridgeline/linalg/mixed_design.hpp>
#include <ridgeline/linalg/sparse_design.hpp>
#endif

namespace ridgeline::detail {

class DenseDesign;
class MixedDesign;
class SparseDesign;

/// `input_epsilon` is the rounding of the user's numbers.
template <class Kind, class Stored>
std::shared_ptr<Design> design_over(Stored X, const Vector& weights, bool fit_intercept, double input_epsilon) {
  return std::make_shared<Kind>(std::move(X), weights, fit_intercept, input_epsilon);
}

#ifdef RIDGELINE_PRECOMPILED
extern template std::shared_ptr<Design> design_over<DenseDesign>(DenseView, const Vector&, bool, double);
extern template std::shared_ptr<Design> design_over<MixedDesign>(MixedMatrix, const Vector&, bool, double);
extern template std::shared_ptr<Design> design_over<SparseDesign>(SparseLines, const Vector&, bool, double);
#endif

/// Validates `X` and `weights`, and wraps them. A dense `X` must outlive the result.
template <DesignMatrix Data>
std::shared_ptr<Design> make_design(const Data& X, const Vector& weights, bool fit_intercept) {
  [[maybe_unused]] constexpr double rounding = std::numeric_limits<ScalarOf<Data>>::epsilon();
  check_not_empty(X.rows(), X.cols());
  if constexpr (Mixed<Data>) {
    return design_over<MixedDesign>(X, weights, fit_intercept, Access::state(X).input_epsilon);
  } else if constexpr (Sparse<Data>) {
    return design_over<SparseDesign>(SparseLines{compress(X), Data::IsRowMajor}, weights, fit_intercept, rounding);
  } else {
    return design_over<DenseDesign>(DenseView(X), weights, fit_intercept, rounding);
  }
}

}  // namespace ridgeline::detail
