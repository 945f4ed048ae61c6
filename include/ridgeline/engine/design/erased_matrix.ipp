#pragma once

#include <ridgeline/views/erased_matrix.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE std::shared_ptr<Design> ErasedMatrix::design(const Vector& weights, bool fit_intercept) const {
  check_not_empty(rows_, cols_);
  if (mixed_) return design_over(*mixed_, weights, fit_intercept);
  if (dense_) return design_over(*dense_, weights, fit_intercept, input_epsilon_);
  return design_over(sparse_(), weights, fit_intercept, input_epsilon_);
}

RIDGELINE_INLINE std::shared_ptr<Design> ErasedMatrix::design_of(const Indices& some, const Vector& weights,
                                                                 bool fit_intercept) const {
  if (mixed_) return design_over(gather_rows(*mixed_, some), weights, fit_intercept);
  if (dense_) {
    const auto copy = std::make_shared<Matrix>(large_matrix(std::ssize(some), cols_));
    for_blocks({0, copy->rows()}, dense_->tile_rows(cols_), [&](Range block) {
      dense_->copy(IndexSet(some).slice(block), Range{0, cols_}, &(*copy)(block.first, 0), 1, copy->rows());
    });
    return design_over(DenseView(copy), weights, fit_intercept, input_epsilon_);
  }
  SparseLines all = sparse_();
  if (!all.are_rows) all.lines = all.lines.transposed();
  return design_over(SparseLines{all.lines.select(some), true}, weights, fit_intercept, input_epsilon_);
}

}  // namespace ridgeline::detail
