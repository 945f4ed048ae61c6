#pragma once

#include <ridgeline/core/inputs.hpp>
#include <ridgeline/core/memory.hpp>
#include <ridgeline/linalg/index_set.hpp>
#include <ridgeline/linalg/line.hpp>
#include <ridgeline/linalg/tile.hpp>

namespace ridgeline::detail {

/// The user's dense X with its type erased. It serves cache-sized tiles of doubles: in place where
/// it can, and through a buffer where X is float or strided, has dropped rows, or has an anchor.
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
  explicit DenseView(std::shared_ptr<const Matrix> X) : DenseView(*X) { owner_ = std::move(X); }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }

  /// From now on the view holds only these rows. May be called once. Gathering them takes several times as long as a
  /// product, so they are copied if that takes little memory.
  void keep_rows(const Indices& rows) {
    if (std::ssize(rows) == rows_) return;
    kept_ = rows;
    rows_ = std::ssize(rows);
    constexpr Index most_copied = Index{1} << 20;  // entries: 8 MB
    if (rows_ * cols_ > most_copied) return;
    const auto some = std::make_shared<Matrix>(large_matrix(row_major_ ? cols_ : rows_, row_major_ ? rows_ : cols_));
    copy(Range{0, rows_}, Range{0, cols_}, some->data(), row_major_ ? cols_ : 1, row_major_ ? 1 : rows_);
    row_major_ ? refer_to(some->transpose()) : refer_to(*some);
    owner_ = some;
    kept_ = {};
  }

  /// From now on `anchor` is subtracted from every row as it is read. Empty for none.
  void set_anchor(Vector anchor) { anchor_ = std::move(anchor); }

  /// Writes entry `(rows[i], cols[j])` to `out[i * row_step + j * col_step]`.
  void copy(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const {
    (this->*copy_)(rows, cols, out, row_step, col_step);
  }

  /// The tile as a copy in `buffer`, whose first `rows.size * cols.size()` entries it fills.
  Tile buffered_tile(Range rows, IndexSet cols, Vector& buffer) const {
    if (buffer.size() < rows.size * cols.size()) buffer.resize(rows.size * cols.size());
    copy(rows, cols, buffer.data(), row_major_ ? cols.size() : 1, row_major_ ? 1 : rows.size);
    return {buffer.data(), rows.size, cols.size(), row_major_ ? cols.size() : rows.size, row_major_};
  }

  Tile tile(Range rows, IndexSet cols, Vector& buffer) const {
    if (!in_place_ || !kept_.empty() || anchor_.size() > 0 || !cols.is_contiguous()) {
      return buffered_tile(rows, cols, buffer);
    }
    return {static_cast<const double*>(data_) + rows.first * row_stride_ + cols[0] * col_stride_, rows.size,
            cols.size(), row_major_ ? row_stride_ : col_stride_, row_major_};
  }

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
  [[nodiscard]] Matrix times(IndexSet cols, const Matrix& W) const {
    const bool by_rows = rows_ >= cols.size() || row_major_;
    const Index items = by_rows ? rows_ : cols.size();
    const int parts = parts_for(items, (by_rows ? cols.size() : rows_) * W.cols());
    if (!by_rows) {
      return parallel_sum(items, parts, rows_, W.cols(), [&](Range range, Matrix& sum) {
        Vector buffer;
        for_blocks(range, tile_cols(), [&](Range positions) {
          TileProducts(W, positions).add_times(tile({0, rows_}, cols.slice(positions), buffer), false, sum, 0);
        });
      });
    }
    Matrix product = large_zeros(rows_, W.cols());
    const TileProducts factors(W, {0, cols.size()});
    parallel_ranges(items, parts, [&](int, Range range) {
      Vector buffer;
      for_blocks(range, tile_rows(cols.size()),
                 [&](Range rows) { factors.add_times(tile(rows, cols, buffer), false, product, rows.first); });
    });
    return product;
  }

  /// Throws at the first NaN or infinity, naming it.
  void check_finite(IndexSet rows) const {
    Vector row(cols_);
    for (Index i = 0; i < rows.size(); ++i) {
      copy(rows.slice({i, 1}), Range{0, cols_}, row.data(), cols_, 1);
      for (Index j = 0; j < cols_; ++j) {
        if (!std::isfinite(row[j])) reject_entry("X", source_row(rows[i]), j, row[j]);
      }
    }
  }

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
    copy_ = &DenseView::copy_from<Scalar>;
  }

  [[nodiscard]] bool has_plain_rows() const { return in_place_ && row_major_ && anchor_.size() == 0; }
  [[nodiscard]] Index source_row(Index i) const { return kept_.empty() ? i : kept_[i]; }
  [[nodiscard]] double anchor(Index j) const { return anchor_.size() > 0 ? anchor_[j] : 0.0; }

  /// Copies a run. Converting is too slow for the hardware to read ahead of it, so it also fetches a `later` run.
  template <class Scalar>
  static void convert(const Scalar* from, Index count, double* out, const Scalar* later) {
    constexpr Index line = 16;
    Index i = 0;
    for (; !std::same_as<Scalar, double> && i + line <= count; i += line) {
      prefetch_address(later + i);
      for (Index k = 0; k < line; ++k) out[i + k] = from[i + k];
    }
    std::copy(from + i, from + count, out + i);
  }

  template <class Scalar>
  void copy_from(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const {
    const auto* data = static_cast<const Scalar*>(data_);
    if (row_major_) {
      const bool runs = cols.is_contiguous() && col_stride_ == 1 && col_step == 1;
      for (Index i = 0; i < rows.size(); ++i, out += row_step) {
        const Scalar* row = data + source_row(rows[i]) * row_stride_;
        if (runs) {
          const Scalar* later = data + source_row(rows[std::min(i + 2, rows.size() - 1)]) * row_stride_;
          convert(row + cols[0], cols.size(), out, later + cols[0]);
          if (anchor_.size() > 0) VectorMap(out, cols.size()) -= anchor_.segment(cols[0], cols.size());
        } else {
          for (Index j = 0; j < cols.size(); ++j) out[j * col_step] = row[cols[j] * col_stride_] - anchor(cols[j]);
        }
      }
      return;
    }
    const bool is_run = rows.is_contiguous() && kept_.empty() && row_stride_ == 1;
    Indices offsets(is_run && row_step == 1 ? 0 : rows.size());
    for (Index i = 0; i < std::ssize(offsets); ++i) offsets[i] = source_row(rows[i]) * row_stride_;
    for (Index j = 0; j < cols.size(); ++j, out += col_step) {
      const Scalar* col = data + cols[j] * col_stride_;
      const double shift = anchor(cols[j]);
      // A short run of a column is over before the hardware starts to prefetch it.
      constexpr Index ahead = 4;
      if (rows.size() < least_run && j + ahead < cols.size()) {
        const Scalar* later = data + cols[j + ahead] * col_stride_;
        const Index step = rows.is_contiguous() ? 8 : 1;
        for (Index i = 0; i < rows.size(); i += step) prefetch_address(later + (is_run ? rows[0] + i : offsets[i]));
      }
      if (offsets.empty() && rows.size() > 0) {
        std::copy_n(col + rows[0], rows.size(), out);
        if (shift != 0) VectorMap(out, rows.size()).array() -= shift;
      }
      for (Index i = 0; i < std::ssize(offsets); ++i) out[i * row_step] = col[offsets[i]] - shift;
    }
  }

  Index rows_;
  Index cols_;
  const void* data_ = nullptr;
  Index row_stride_ = 0;
  Index col_stride_ = 0;
  bool row_major_ = false;
  bool in_place_ = false;
  void (DenseView::*copy_)(IndexSet, IndexSet, double*, Index, Index) const = nullptr;
  std::shared_ptr<const void> owner_;
  Indices kept_;
  Vector anchor_;
};

}  // namespace ridgeline::detail
