#pragma once

#include <ridgeline/engine/design/dense_design.hpp>
#include <ridgeline/engine/design/mixed_design.hpp>
#include <ridgeline/engine/design/sparse_design.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE std::shared_ptr<Design> design_over(DenseView X, const Vector& weights, bool fit_intercept,
                                                     double input_epsilon) {
  return std::make_shared<DenseDesign>(std::move(X), weights, fit_intercept, input_epsilon);
}

RIDGELINE_INLINE std::shared_ptr<Design> design_over(SparseLines X, const Vector& weights, bool fit_intercept,
                                                     double input_epsilon) {
  return std::make_shared<SparseDesign>(std::move(X), weights, fit_intercept, input_epsilon);
}

RIDGELINE_INLINE std::shared_ptr<Design> design_over(const MixedMatrix& X, const Vector& weights, bool fit_intercept) {
  return std::make_shared<MixedDesign>(X, weights, fit_intercept, Access::state(X).input_epsilon);
}

RIDGELINE_INLINE Matrix kept_rows_of(Matrix A, const Design& design) {
  if (design.rows() < A.rows()) return gather_rows(A, design.kept_rows());
  return A;
}

}  // namespace ridgeline::detail
