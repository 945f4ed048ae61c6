#pragma once

#include <ridgeline/engine/linalg/product.hpp>
#include <ridgeline/engine/line.hpp>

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

  /// For each column j, adds the weighted sums of d, |d| and d^2 to the row `first + j` of `sums`, where d is an entry
  /// less `origins[j]`.
  void add_moments(const double* weights, const double* origins, Matrix& sums, Index first) const {
    const Strided A = rows();
    Index j = 0;
    for (; row_major_ && j + 4 <= A.depth; j += 4) {
      Sums<Eigen::Array4d> four;
      const Eigen::Array4d origin = Eigen::Array4d::Map(origins + j);
      for (Index i = 0; i < A.lines; ++i)
        four.add(Eigen::Array4d::Map(A.data + i * A.line_step + j) - origin, weights[i]);
      sums.block<4, 3>(first + j, 0) += four.sums.matrix();
    }
    for (; j < A.depth; ++j) {
      using Run = Eigen::Array<double, 8, 1>;
      using One = Eigen::Array<double, 1, 1>;
      const double* x = A.data + j * A.depth_step;
      Sums<Run> runs;
      Sums<One> rest;
      Index i = 0;
      for (; !row_major_ && i + 8 <= A.lines; i += 8) {
        if (j + 2 < A.depth) prefetch_address(x + 2 * A.depth_step + i);
        runs.add(Run::Map(x + i) - origins[j], Run::Map(weights + i));
      }
      for (; i < A.lines; ++i) rest.add(One(x[i * A.line_step] - origins[j]), weights[i]);
      for (Index k = 0; k < 3; ++k) sums(first + j, k) += runs.sums.col(k).sum() + rest.sums(k);
    }
  }

 private:
  template <class Run>
  struct Sums {
    using Three = Eigen::Array<double, Run::RowsAtCompileTime, 3>;
    Three sums = Three::Zero();

    [[gnu::always_inline]] void add(const Run& d, const auto& weight) {
      const Run weighted = weight * d;
      sums.col(0) += weighted;
      sums.col(1) += weighted.abs();
      sums.col(2) += weighted * d;
    }
  };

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
