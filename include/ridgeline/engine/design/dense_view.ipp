#pragma once

#include <ridgeline/engine/linalg/tile.hpp>
#include <ridgeline/views/dense_view.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE DenseView::DenseView(std::shared_ptr<const Matrix> X) : DenseView(*X) { owner_ = std::move(X); }

/// Copies a run. Converting is too slow for the hardware to read ahead of it, so it also fetches a `later` run.
template <class Scalar>
void convert_run(const Scalar* from, Index count, double* out, const Scalar* later) {
  constexpr Index line = 16;
  Index i = 0;
  for (; !std::same_as<Scalar, double> && i + line <= count; i += line) {
    prefetch_address(later + i);
    for (Index k = 0; k < line; ++k) out[i + k] = from[i + k];
  }
  std::copy(from + i, from + count, out + i);
}

template <class Scalar>
void DenseView::copy_from(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const {
  const auto* data = static_cast<const Scalar*>(data_);
  if (row_major_) {
    const bool runs = cols.is_contiguous() && col_stride_ == 1 && col_step == 1;
    for (Index i = 0; i < rows.size(); ++i, out += row_step) {
      const Scalar* row = data + source_row(rows[i]) * row_stride_;
      if (runs) {
        const Scalar* later = data + source_row(rows[std::min(i + 2, rows.size() - 1)]) * row_stride_;
        convert_run(row + cols[0], cols.size(), out, later + cols[0]);
        if (shift_.size() > 0) VectorMap(out, cols.size()) -= shift_.segment(cols[0], cols.size());
      } else {
        for (Index j = 0; j < cols.size(); ++j) out[j * col_step] = row[cols[j] * col_stride_] - shift(cols[j]);
      }
    }
    return;
  }
  const bool is_contiguous = rows.is_contiguous();
  const Index step = is_contiguous ? 8 : 1;  // of prefetches
  const bool is_run = is_contiguous && kept_.empty() && row_stride_ == 1;
  Indices offsets(is_run && row_step == 1 ? 0 : rows.size());
  for (Index i = 0; i < std::ssize(offsets); ++i) offsets[i] = source_row(rows[i]) * row_stride_;
  for (Index j = 0; j < cols.size(); ++j, out += col_step) {
    const Scalar* col = data + cols[j] * col_stride_;
    const double amount = shift(cols[j]);
    // A short run of a column is over before the hardware starts to prefetch it.
    constexpr Index ahead = 4;
    if (rows.size() < least_run && j + ahead < cols.size()) {
      const Scalar* later = data + cols[j + ahead] * col_stride_;

      for (Index i = 0; i < rows.size(); i += step) prefetch_address(later + (is_run ? rows[0] + i : offsets[i]));
    }
    if (offsets.empty() && rows.size() > 0) {
      std::copy_n(col + rows[0], rows.size(), out);
      if (amount != 0) VectorMap(out, rows.size()).array() -= amount;
    }
    for (Index i = 0; i < std::ssize(offsets); ++i) out[i * row_step] = col[offsets[i]] - amount;
  }
}

RIDGELINE_INLINE void DenseView::keep_rows(const Indices& rows) {
  if (std::ssize(rows) == rows_) return;
  kept_ = rows;
  rows_ = std::ssize(rows);
  constexpr Index most_copied = Index{1} << 20;  // entries: 8 MB
  if (rows_ * cols_ <= most_copied) make_copy();
}

RIDGELINE_INLINE void DenseView::gather_kept_rows() {
  constexpr Index most_copied = Index{1} << 24;  // entries: 128 MB
  if (!kept_.empty() && rows_ * cols_ <= most_copied) make_copy();
}

RIDGELINE_INLINE void DenseView::set_shift(Vector shift) {
  shift_ = std::move(shift);
  if (is_copy_) make_copy();
}

RIDGELINE_INLINE void DenseView::make_copy() {
  const auto some = std::make_shared<Matrix>(large_matrix(row_major_ ? cols_ : rows_, row_major_ ? rows_ : cols_));
  copy(Range{0, rows_}, Range{0, cols_}, some->data(), row_major_ ? cols_ : 1, row_major_ ? 1 : rows_);
  row_major_ ? refer_to(some->transpose()) : refer_to(*some);
  owner_ = some;
  kept_ = {};
  shift_ = {};
  is_copy_ = true;
}

RIDGELINE_INLINE void DenseView::copy(IndexSet rows, IndexSet cols, double* out, Index row_step, Index col_step) const {
  is_float_ ? copy_from<float>(rows, cols, out, row_step, col_step)
            : copy_from<double>(rows, cols, out, row_step, col_step);
}

RIDGELINE_INLINE Tile DenseView::tile(Range rows, IndexSet cols, Vector& buffer) const {
  if (!in_place_ || !kept_.empty() || shift_.size() > 0 || !cols.is_contiguous()) {
    if (buffer.size() < rows.size * cols.size()) buffer.resize(rows.size * cols.size());
    copy(rows, cols, buffer.data(), row_major_ ? cols.size() : 1, row_major_ ? 1 : rows.size);
    return {buffer.data(), rows.size, cols.size(), row_major_ ? cols.size() : rows.size, row_major_};
  }
  return {static_cast<const double*>(data_) + rows.first * row_stride_ + cols[0] * col_stride_, rows.size, cols.size(),
          row_major_ ? row_stride_ : col_stride_, row_major_};
}

RIDGELINE_INLINE Matrix DenseView::times(IndexSet cols, const Matrix& W) const {
  const bool by_rows = rows_ >= cols.size() || row_major_;
  const Index items = by_rows ? rows_ : cols.size();
  const int threads = threads_for(items, (by_rows ? cols.size() : rows_) * W.cols());
  if (!by_rows) {
    return parallel_sum(items, threads, rows_, W.cols(), [&](Range range, Matrix& sum) {
      Vector buffer;
      for_blocks(range, tile_cols(), [&](Range positions) {
        TileProducts(W, positions).add_times(tile({0, rows_}, cols.slice(positions), buffer), false, sum, 0);
      });
    });
  }
  Matrix product = large_zeros(rows_, W.cols());
  const TileProducts factors(W, {0, cols.size()});
  parallel_ranges(items, threads, [&](int, Range range) {
    Vector buffer;
    for_blocks(range, tile_rows(cols.size()),
               [&](Range rows) { factors.add_times(tile(rows, cols, buffer), false, product, rows.first); });
  });
  return product;
}

RIDGELINE_INLINE void DenseView::check_finite(IndexSet rows) const {
  Vector row(cols_);
  for (Index i = 0; i < rows.size(); ++i) {
    copy(rows.slice({i, 1}), Range{0, cols_}, row.data(), cols_, 1);
    for (Index j = 0; j < cols_; ++j) {
      if (!std::isfinite(row[j])) reject_entry("X", source_row(rows[i]), j, row[j]);
    }
  }
}

}  // namespace ridgeline::detail
