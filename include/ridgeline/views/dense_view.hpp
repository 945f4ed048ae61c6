#pragma once

#include <ridgeline/core/inputs.hpp>
#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/memory.hpp>

namespace ridgeline::detail {

class Tile;

/// The user's dense X with its type erased. It serves cache-sized tiles of doubles: in place where
/// it can, and through a buffer where X is float or strided, has dropped rows, or has a shift.
class DenseView {
 public:
  /// Refers to `X` if it is stored, and evaluates it if it is an expression.
  template <Dense Data>
  explicit DenseView(const Data& X) : rows_(X.rows()), cols_(X.cols()) {
    if constexpr (Stored<Data>) {
      refer_to(readable(X));
    } else {
      check_memory("the expression X, once evaluated,", rows_, cols_, 1.0 * sizeof(ScalarOf<Data>) / sizeof(double));
      auto evaluated = std::make_shared<const typename Data::PlainObject>(X);
      refer_to(*evaluated);
      owner_ = std::move(evaluated);
    }
  }

  /// Keeps `X` alive.
  explicit DenseView(std::shared_ptr<const Matrix> X);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] bool is_row_major() const { return row_major_; }

  /// From now on the view holds only these rows. May be called once. A few are copied.
  void keep_rows(const Indices& rows);

  /// Copies them if they take up to 128 MB. Gathering them for a product takes several times as long as the
  /// product.
  void gather_kept_rows();

  /// From now on `shift` is subtracted from every row as it is read. May be called once.
  void set_shift(Vector shift);

  /// Writes entry `(rows[i], cols[j])` to `out[i * row_step + j * col_step]`.
  void copy(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const;

  /// In place, or else as a copy in `buffer`.
  Tile tile(Range rows, IndexSet cols, Vector& buffer) const;

  [[nodiscard]] const double* stored_row(Index i) const {
    return has_plain_rows() ? static_cast<const double*>(data_) + source_row(i) * row_stride_ : nullptr;
  }

  [[nodiscard]] Line row(Index i, Vector& buffer) const {
    if (has_plain_rows()) return {stored_row(i), nullptr, cols_};
    buffer.resize(cols_);
    copy(Range{i, 1}, Range{0, cols_}, buffer.data(), cols_, 1);
    return {buffer.data(), nullptr, cols_};
  }

  void prefetch(std::span<const Index> order, std::size_t at) const {
    if (has_plain_rows() && at + 2 < order.size()) Line{stored_row(order[at + 2]), nullptr, cols_}.prefetch();
  }

  /// The rows in a tile of `cols` columns, and the columns in a tile of all rows.
  [[nodiscard]] Index tile_rows(Index cols) const { return std::min(tile_lines(cols, !row_major_), most_tile_rows); }
  [[nodiscard]] Index tile_cols() const { return tile_lines(rows_, row_major_); }

  /// X W for the selected columns of X; `W` has at least a row for each.
  [[nodiscard]] Matrix times(IndexSet cols, const Matrix& W) const;

  /// Throws at the first NaN or infinity, naming it.
  void check_finite(IndexSet rows) const;

 private:
  static constexpr Index tile_entries = 16384;   // 128 kB, so a tile's second use hits the L2 cache
  static constexpr Index most_tile_rows = 1024;  // keeps the scores of a tile in the L1 cache
  static constexpr Index least_run = 256;        // shorter runs of adjacent entries defeat the prefetcher
  static constexpr Index least_lines = 16;       // Eigen's kernels take 8 lines at a time

  static Index tile_lines(Index length, bool cuts_runs) {
    return std::max(tile_entries / std::max<Index>(length, 1) / 8 * 8, cuts_runs ? least_run : least_lines);
  }

  template <Stored Data>
  void refer_to(const Data& X) {
    using Scalar = ScalarOf<Data>;
    data_ = X.data();
    row_stride_ = X.rowStride();
    col_stride_ = X.colStride();
    row_major_ = Data::IsRowMajor;
    in_place_ = std::same_as<Scalar, double> && X.innerStride() == 1 && X.outerStride() >= X.innerSize();
    is_float_ = std::same_as<Scalar, float>;
  }

  /// Of the rows as they are read now, so that they can be read in place.
  void make_copy();

  [[nodiscard]] bool has_plain_rows() const { return in_place_ && row_major_ && shift_.size() == 0; }
  [[nodiscard]] Index source_row(Index i) const { return kept_.empty() ? i : kept_[i]; }
  [[nodiscard]] double shift(Index j) const { return shift_.size() > 0 ? shift_[j] : 0.0; }

  template <class Scalar>
  void copy_from(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const;

  Index rows_;
  Index cols_;
  const void* data_ = nullptr;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
  bool row_major_ = false;
  bool in_place_ = false;
  bool is_float_ = false;
  bool is_copy_ = false;
  std::shared_ptr<const void> owner_;
  Indices kept_;
  Vector shift_;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/dense_view.ipp>
#endif
