#pragma once

#include <ridgeline/core/vectors.hpp>

namespace ridgeline::detail {

/// A view of a dense block of doubles in either storage order. All matrix-vector products go through
/// it, so that Eigen's two kernels are compiled once.
class Tile {
 public:
  Tile(const double* data, Index rows, Index cols, Index outer_stride, bool row_major)
      : stored_(data, row_major ? cols : rows, row_major ? rows : cols, Eigen::OuterStride<>(outer_stride)),
        row_major_(row_major) {}

  explicit Tile(const Matrix& A) : Tile(A.data(), A.rows(), A.cols(), A.rows(), false) {}

  /// out += A v
  void add_times(const double* v, double* out) const { multiply(row_major_, v, out); }

  /// out += A' v
  void add_transposed_times(const double* v, double* out) const { multiply(!row_major_, v, out); }

 private:
  [[gnu::noinline]] void multiply(bool transposed, const double* v, double* out) const {
    if (stored_.size() == 0) return;
    if (transposed) {
      View(out, stored_.cols()).eigen().noalias() += stored_.transpose() * ConstView(v, stored_.rows()).eigen();
    } else {
      View(out, stored_.rows()).eigen().noalias() += stored_ * ConstView(v, stored_.cols()).eigen();
    }
  }

  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> stored_;
  bool row_major_;
};

/// A v
inline Vector times(const Matrix& A, ConstView v) {
  Vector product = zeros(A.rows());
  Tile(A).add_times(v.data(), product.data());
  return product;
}

/// A' v
inline Vector transposed_times(const Matrix& A, ConstView v) {
  Vector product = zeros(A.cols());
  Tile(A).add_transposed_times(v.data(), product.data());
  return product;
}

}  // namespace ridgeline::detail
