#pragma once

#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/one_row.hpp>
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

/// `f` of a batch that has the row or column `x` as its only row.
template <DesignMatrix Row>
auto with_batch_of(const Row& x, const auto& f) {
  using Scalar = ScalarOf<Row>;
  if constexpr (Mixed<Row>) {
    return f(x);
  } else if constexpr (Dense<Row>) {
    const Line line = line_of(x);
    return f(Eigen::MatrixX<Scalar>(Eigen::Map<const Eigen::RowVectorXd>(line.value, line.size).cast<Scalar>()));
  } else {
    Eigen::SparseMatrix<Scalar, Eigen::RowMajor> X(1, length_of(x));
    X.startVec(0);
    line_of(x).for_each([&](Index j, double value) { X.insertBack(0, j) = static_cast<Scalar>(value); });
    X.finalize();
    return f(X);
  }
}

}  // namespace ridgeline::detail
