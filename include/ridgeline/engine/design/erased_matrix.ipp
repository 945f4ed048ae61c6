#pragma once

#include <ridgeline/views/erased_matrix.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE ErasedMatrix ErasedMatrix::with_zeros_in(const Indices& columns) const {
  const auto stays = [columns](Index j) { return !std::ranges::binary_search(columns, j); };
  const auto cleared = [&](auto numbers) {
    for (const Index j : columns) {
      if (j < numbers.cols()) numbers.col(j).setZero();
    }
    return numbers;
  };
  ErasedMatrix other = *this;
  if (mixed_) {
    std::vector<Categorical> categoricals = mixed_->categoricals();
    for (Index c = 0; c < std::ssize(categoricals); ++c) {
      for (int& code : categoricals[c].codes) code = code < 0 || stays(first_column(*mixed_, c) + code) ? code : -1;
    }
    other.mixed_ = derived_from(*mixed_, cleared(mixed_->numbers()), std::move(categoricals));
  } else if (dense_) {
    Matrix copy = large_matrix(rows_, cols_);
    dense_->copy(Range{0, rows_}, Range{0, cols_}, copy.data(), 1, rows_);
    other.dense_.emplace(std::make_shared<const Matrix>(cleared(std::move(copy))));
  } else {
    other.sparse_ = [whole = sparse_, stays] {
      const SparseLines all = whole();
      return SparseLines{(all.are_rows ? all.lines : all.lines.transposed()).filtered(stays), true};
    };
  }
  return other;
}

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
