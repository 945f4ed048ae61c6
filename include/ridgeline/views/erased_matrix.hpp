#pragma once

#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// The user's X of any kind, with its type erased. It refers to X, which must outlive it and its designs.
class ErasedMatrix {
 public:
  template <DesignMatrix Data>
  explicit ErasedMatrix(const Data& X)
      : rows_(X.rows()), cols_(X.cols()), input_epsilon_(std::numeric_limits<ScalarOf<Data>>::epsilon()) {
    if constexpr (Mixed<Data>) {
      mixed_ = X;
    } else if constexpr (Sparse<Data>) {
      sparse_ = [&X] { return SparseLines{compress(X), Data::IsRowMajor}; };
    } else {
      dense_.emplace(X);
    }
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  /// Null unless X is of that kind.
  [[nodiscard]] const MixedMatrix* mixed() const { return mixed_ ? &*mixed_ : nullptr; }

  /// A copy in which these increasing columns are zero.
  [[nodiscard]] ErasedMatrix with_zeros_in(const Indices& columns) const;

  /// As `make_design`.
  [[nodiscard]] std::shared_ptr<Design> design(const Vector& weights, bool fit_intercept) const;

  /// The same on a copy of some rows, which have these `weights`.
  [[nodiscard]] std::shared_ptr<Design> design_of(const Indices& some, const Vector& weights, bool fit_intercept) const;

 private:
  Index rows_;
  Index cols_;
  double input_epsilon_;
  std::optional<DenseView> dense_;
  std::function<SparseLines()> sparse_;  // each design takes a copy of its own, so none is kept here
  std::optional<MixedMatrix> mixed_;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/erased_matrix.ipp>
#endif
