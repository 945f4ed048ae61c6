#pragma once

#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// The checked rows of a batch. Unlike a design, it costs nothing for each column of a row-major sparse X.
class BatchRows final : public Rows {
 public:
  /// `X` must outlive this object.
  template <DesignMatrix Data>
  explicit BatchRows(const Data& X) {
    check_not_empty(X.rows(), X.cols());
    if constexpr (Dense<Data>) {
      dense_.emplace(X).check_finite(Range{0, X.rows()});
    } else {
      sparse_ = rows_of(X);
    }
  }

  [[nodiscard]] bool is_sparse() const override { return !dense_; }
  [[nodiscard]] Line row(Index i, Vector& buffer) const override {
    return dense_ ? dense_->row(i, buffer) : sparse_[i];
  }
  /// The rows are read in order, so the hardware needs no hint.
  void prefetch(std::span<const Index> /*order*/, std::size_t /*at*/, const double* /*w*/) const override {}

 private:
  std::optional<DenseView> dense_;
  Compressed sparse_;
};

}  // namespace ridgeline::detail
