#pragma once

#include <ridgeline/engine/linalg/product.hpp>

namespace ridgeline::detail {

/// A view of a dense block of doubles in either storage order.
class Tile {
 public:
  Tile(const double* data, Index rows, Index cols, Index outer_stride, bool row_major)
      : stored_(data, row_major ? cols : rows, row_major ? rows : cols, Eigen::OuterStride<>(outer_stride)),
        row_major_(row_major) {}

  [[nodiscard]] Strided rows() const {
    const Strided stored{stored_.data(), stored_.rows(), stored_.cols(), 1, stored_.outerStride()};
    return row_major_ ? stored.transposed() : stored;
  }

  /// out += A v
  void add_times(const double* v, double* out) const { multiply(row_major_, v, out); }

  /// out += A' v
  void add_transposed_times(const double* v, double* out) const { multiply(!row_major_, v, out); }

 private:
  [[gnu::noinline]] void multiply(bool transposed, const double* v, double* out) const {
    if (stored_.size() == 0) return;
    if (transposed) {
      VectorMap(out, stored_.cols()).noalias() += stored_.transpose() * ConstVectorMap(v, stored_.rows());
    } else {
      VectorMap(out, stored_.rows()).noalias() += stored_ * ConstVectorMap(v, stored_.cols());
    }
  }

  Eigen::Map<const Matrix, 0, Eigen::OuterStride<>> stored_;
  bool row_major_;
};

/// Several vectors that multiply tile after tile. From three on, one product for them all is faster than one for each.
class TileProducts {
 public:
  /// The vectors are the columns of `W`, over its rows `some`.
  TileProducts(const Matrix& W, Range some) : W_(W), first_(some.first), packed_(is_joint() ? W.cols() : 0, some.size) {
    if (is_joint()) packed_.pack(columns_in(W).block({0, W.cols()}, some));
  }

  /// Adds the tile times each vector, or its transpose times each, to the columns of `out` from the row `first` on.
  void add_times(const Tile& tile, bool transposed, Matrix& out, Index first) const {
    if (!is_joint()) {
      for (Index k = 0; k < W_.cols(); ++k) {
        transposed ? tile.add_transposed_times(&W_(first_, k), &out(first, k))
                   : tile.add_times(&W_(first_, k), &out(first, k));
      }
      return;
    }
    const Strided lines = transposed ? tile.rows().transposed() : tile.rows();
    Matrix sums = Matrix::Zero(W_.cols(), lines.lines);
    packed_.add_products(lines, 1, sums.data(), sums.rows());
    out.middleRows(first, lines.lines) += sums.transpose();
  }

 private:
  [[nodiscard]] bool is_joint() const { return W_.cols() > 2; }

  const Matrix& W_;
  Index first_;
  Packed<double> packed_;
};

}  // namespace ridgeline::detail
