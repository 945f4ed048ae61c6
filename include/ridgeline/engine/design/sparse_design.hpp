#pragma once

#include <atomic>
#include <mutex>
#include <ridgeline/engine/design/uncentred_design.hpp>
#include <ridgeline/engine/linalg/line_products.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// `Design::subset`, for a design whose columns are mostly zeros.
inline std::shared_ptr<Design> sparse_subset(const Design& design, IndexSet features);

/// A design over a sparse X. It keeps the nonzeros in the order that they came in, and builds the other order
/// only for a solver that needs it often: that costs as much as ten products.
class SparseDesign final : public UncentredDesign<SparseDesign> {
 public:
  SparseDesign(SparseLines X, const Vector& weights, bool fit_intercept, double input_epsilon)
      : UncentredDesign(X.rows(), X.cols(), weights, fit_intercept, input_epsilon) {
    if (rows() < X.rows()) X = {(X.are_rows ? X.lines : X.lines.transposed()).select(kept_rows()), true};
    stored_ = X.lines.entries();
    X.lines.order_by_length();
    (X.are_rows ? by_row_ : by_column_) = std::move(X.lines);
    measure_columns(0);
  }

  SparseDesign(const SparseDesign& other)
      : UncentredDesign(other), stored_(other.stored_), by_column_(other.by_column_), by_row_(other.by_row_) {}

  [[nodiscard]] Index stored() const override { return stored_; }

  [[nodiscard]] Line row(Index i, Vector& /*buffer*/) const override { return by_row()[i]; }
  void prefetch(std::span<const Index> order, std::size_t at, const double* w) const override {
    by_row().prefetch(order, at, w);
  }

  /// By blocks of rows, whose scores stay in the cache. With several outputs, all that a row needs of one feature lies
  /// side by side.
  double pass(const Matrix& U, BlockFunction f, Matrix& G) const override {
    const Index outputs = U.cols();
    const bool by_rows =
        cols() <= cached_length && rows() > cached_length && (by_row_.lines() > 0 || passes_++ >= cheap_passes);
    if (outputs < 3 && !by_rows) return Design::pass(U, f, G);
    const Index height = padded_count(outputs);
    Matrix W = large_zeros(height, cols());
    W.topRows(outputs) = unscaled(all_features(), U).transpose();
    const Compressed& lines = by_row();
    const int threads = std::min(threads_for(rows(), 16 * outputs), threads_for(stored_ / cols() + 1, 16384));
    // One more column than the gradient has: it carries the loss.
    const Matrix sum = parallel_sum(rows(), threads, height, cols() + 1, [&](Range range, Matrix& partial) {
      Matrix by_row;
      Matrix block;
      for_blocks(in_whole_runs(range), outputs <= 24 ? 2 * Compressed::run : std::max<Index>(12288 / outputs, 32),
                 [&](Range some) {
                   multiply_lines(lines, some, W, by_row);
                   block.resize(some.size, outputs);
                   for (Index k = 0; k < outputs; ++k)
                     with_row(by_row, k, [&](auto row) { block.col(k) = row.array() + W(k, features()); });
                   partial(0, cols()) += f(some.first, block);
                   for (Index k = 0; k < outputs; ++k) {
                     partial(k, features()) += block.col(k).sum();
                     with_row(by_row, k, [&](auto row) { row = block.col(k); });
                   }
                   add_lines(lines, some, by_row, partial);
                 });
    });
    G = sum.topLeftCorner(outputs, cols()).transpose();
    scale_gradient(G);
    return sum(0, cols());
  }

  [[nodiscard]] std::shared_ptr<Design> subset(IndexSet features) const override {
    return sparse_subset(*this, features);
  }

  [[nodiscard]] Range exclusive_features() const override {
    Indices earliest(features(), 0);  // where a run that holds each feature can start
    for (Index i = 0; i < rows(); ++i) {
      const Line x = by_row()[i];
      for (Index e = 1; e < x.size; ++e)
        earliest[x.index[e]] = std::max<Index>(earliest[x.index[e]], x.index[e - 1] + 1);
    }
    Range longest;
    for (Index j = 0, first = 0; j < features(); ++j) {
      first = std::max(first, earliest[j]);
      if (j + 1 - first > longest.size) longest = {first, j + 1 - first};
    }
    return longest;
  }

  [[nodiscard]] std::shared_ptr<Design> clone() const override { return std::make_shared<SparseDesign>(*this); }

 private:
  friend UncentredDesign;
  static constexpr int cheap_passes = 4;         // a solver that goes on past them gains from the other order
  static constexpr Index cached_length = 32768;  // of a vector that stays in the L2 cache

  /// Calls `f` with row `k` of `A` as a column, which is vectorized if it is the only one.
  static void with_row(Matrix& A, Index k, const auto& f) {
    A.rows() == 1 ? f(VectorMap(A.data(), A.size())) : f(A.row(k).transpose());
  }

  /// A thread's rows, with each inner end moved back to the start of a run.
  [[nodiscard]] Range in_whole_runs(Range range) const {
    const auto moved = [&](Index row) { return row == rows() ? row : row / Compressed::run * Compressed::run; };
    return {moved(range.first), moved(range.end()) - moved(range.first)};
  }

  [[nodiscard]] bool has_columns() const { return by_column_.lines() > 0; }

  static Compressed other_order(const Compressed& lines) {
    Compressed other = lines.transposed();
    other.order_by_length();
    return other;
  }

  const Compressed& by_row() const {
    if (!has_rows_.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(building_);  // threads that copy rows may come at once
      if (by_row_.lines() == 0) by_row_ = other_order(by_column_);
      has_rows_.store(true, std::memory_order_release);
    }
    return by_row_;
  }

  /// The selected columns, unscaled. A few are picked out of the rows.
  [[nodiscard]] Compressed stored_columns(IndexSet features) const {
    constexpr int cheap_scans = 2;
    constexpr Index few = 64;  // a solver that wants more will come back
    if (!has_columns() && (features.size() > few || scans_++ >= cheap_scans)) by_column_ = other_order(by_row_);
    if (has_columns()) return by_column_.select(features);
    std::vector<std::int32_t> places(this->features(), -1);
    for (Index j = 0; j < features.size(); ++j) places[features[j]] = static_cast<std::int32_t>(j);
    Compressed picked{.length = features.size()};
    for (Index i = 0; i < rows(); ++i) {
      by_row_[i].for_each([&](Index j, double x) {
        if (places[j] >= 0) picked.push(places[j], x);
      });
      picked.end_line();
    }
    return picked.transposed();
  }

  template <class Add>
  [[nodiscard]] Matrix column_sums(Index count, const Add& add) const {
    if (!has_columns()) {
      return by_row_.sum_over_lines(count, features(), [&](Range some, Matrix& sums) {
        by_row_.visit(some,
                      [&](Index i, Line row) { row.for_each([&](Index j, double x) { add(i, j, x, &sums(0, j)); }); });
      });
    }
    Matrix sums = large_zeros(count, features());
    parallel_ranges(features(), threads_for(features(), stored_ / features() + 4), [&](int, Range some) {
      for (Index j = some.first; j < some.end(); ++j)
        by_column_[j].for_each([&](Index i, double x) { add(i, j, x, &sums(0, j)); });
    });
    return sums;
  }

  /// A shift fills its column, so only columns that are mostly full get one.
  void set_shift(Vector& shift, bool must) override {
    if (!has_columns()) by_column_ = other_order(by_row_);
    Compressed shifted{.length = rows()};
    for (Index j = 0; j < features(); ++j) {
      if (!must && 2 * by_column_[j].size < rows()) shift[j] = 0;
      if (shift[j] == 0) {
        by_column_[j].for_each([&](Index i, double x) { shifted.push(i, x); });
      } else {
        Vector full = Vector::Constant(rows(), -shift[j]);
        by_column_[j].add_to(1, full.data());
        for (Index i = 0; i < rows(); ++i) shifted.push(i, full[i]);
      }
      shifted.end_line();
    }
    by_column_ = std::move(shifted);
    if (by_row_.lines() > 0) by_row_ = other_order(by_column_);
  }

  [[nodiscard]] Matrix storage_times(IndexSet features, const Matrix& W) const override {
    if (features.size() == this->features()) return by_row_.lines() > 0 ? by_row_.times(W) : by_column_.combined(W);
    if (!has_columns()) return stored_columns(features).combined(W);
    Matrix product = large_zeros(rows(), W.cols());
    for (Index k = 0; k < W.cols(); ++k) {
      for (Index j = 0; j < features.size(); ++j) {
        if (W(j, k) != 0) by_column_[features[j]].add_to(W(j, k), &product(0, k));
      }
    }
    return product;
  }

  [[nodiscard]] Matrix storage_transposed_times(const Matrix& D) const override {
    if (!has_columns() && passes_++ >= (cols() > cached_length ? 1 : 4) * cheap_passes)
      by_column_ = other_order(by_row_);
    return has_columns() ? by_column_.times(D, 1) : by_row_.combined(D, 1);
  }

  void storage_copy(IndexSet rows, IndexSet features, Matrix& block) const override {
    block.setZero();
    const Compressed& lines = by_row();
    for (Index i = 0; i < rows.size(); ++i) {
      lines[rows[i]].for_each([&](Index j, double x) {
        if (const Index at = features.find(j); at >= 0) block(at, i) = x;
      });
    }
  }

  [[nodiscard]] Matrix raw_gram(const Vector& h, IndexSet features) const {
    const Index count = features.size();
    Index entries = stored_;
    if (has_columns() && count < this->features()) {
      entries = 0;
      for (Index j = 0; j < count; ++j) entries += by_column_[features[j]].size;
    }
    // Copying an entry into rows costs about as much as passing over 8 in the rows that are there.
    const bool copies = 8 * entries < stored_;
    const Compressed copy = copies ? by_column_.select(features).transposed() : Compressed();
    const Compressed& lines = copies ? copy : by_row();
    std::vector<std::int32_t> places(lines.length, -1);
    for (Index j = 0; j < count; ++j) places[copies ? j : features[j]] = static_cast<std::int32_t>(j);
    const Vector factors = gather(scale(), features);
    const Index per_row = entries / rows() + 1;
    const int threads = threads_for(rows(), rows() * per_row * per_row > 4 * count * count ? per_row * per_row : 0);
    check_memory("the Gram matrix", count + 1, count + 1, threads + 1);
    return parallel_sum(rows(), threads, count + 1, count + 1, [&](Range some, Matrix& sum) {
      Indices at(count + 1);
      Vector x(count + 1);
      for_blocks(some, 4096, [&](Range block) {
        for (Index i = block.first; i < block.end(); ++i) {
          if (h[i] == 0) continue;
          Index size = 0;
          lines[i].for_each([&](Index j, double value) {
            at[size] = places[j];
            x[size] = value;
            size += places[j] >= 0 ? 1 : 0;
          });
          for (Index a = 0; a < size; ++a) x[a] *= factors[at[a]];
          at[size] = count;
          x[size] = 1;
          for (Index a = 0; a < size; ++a) {
            const double weighted = h[i] * x[a];
            double* column = &sum(0, at[a]);
            for (Index b = a; b <= size; ++b) column[at[b]] += weighted * x[b];
          }
        }
      });
    });
  }

  Index stored_ = 0;
  mutable Compressed by_column_;
  mutable Compressed by_row_;
  mutable int scans_ = 0;
  mutable int passes_ = 0;
  mutable std::atomic<bool> has_rows_ = false;
  mutable std::mutex building_;
};

inline std::shared_ptr<Design> sparse_subset(const Design& design, IndexSet features) {
  return std::make_shared<SparseDesign>(SparseLines{design.columns(features), false}, design.weights(),
                                        design.has_intercept(), design.input_epsilon());
}

}  // namespace ridgeline::detail
