#pragma once

#include <ridgeline/engine/design/float_rows.hpp>

namespace ridgeline::detail {

/// A design over a dense X, which it reads in place, a tile at a time.
class DenseDesign final : public Design {
 public:
  DenseDesign(DenseView X, const Vector& weights, bool fit_intercept, double input_epsilon)
      : Design(X.rows(), X.cols(), weights, fit_intercept, input_epsilon), X_(std::move(X)) {
    if (rows() < X_.rows()) X_.check_finite(Range{0, X_.rows()});
    X_.keep_rows(kept_rows());
    measure_columns();
  }

  [[nodiscard]] bool is_sparse() const override { return false; }
  [[nodiscard]] Index stored() const override { return rows() * features(); }

  [[nodiscard]] Line row(Index i, Vector& buffer) const override { return X_.row(i, buffer); }
  [[nodiscard]] const double* stored_row(Index i) const override { return X_.stored_row(i); }
  void prefetch(std::span<const Index> order, std::size_t at, const double* /*w*/) const override {
    X_.prefetch(order, at);
  }

  double pass(const Matrix& U, BlockFunction f, Matrix& G) const override {
    if (is_wide()) return Design::pass(U, f, G);
    const Matrix W = unscaled(all_features(), U);
    const Index outputs = U.cols();
    const TileProducts factors(W, all_features());
    const bool has_coefficients = !W.topRows(features()).isZero(0);  // most fits start without
    // One more row than the gradient has: it carries the loss.
    const Matrix sum = sum_over_tiles(cols() + 1, outputs, [&](Range rows, Range, Buffers& own, Matrix& partial) {
      const Tile tile = X_.tile(rows, all_features(), own.tile);
      own.scores.resize(rows.size, outputs);
      for (Index k = 0; k < outputs; ++k) own.scores.col(k).setConstant(W(features(), k));
      if (has_coefficients) factors.add_times(tile, false, own.scores, 0);
      partial(cols(), 0) += f(rows.first, own.scores);
      TileProducts(own.scores, {0, rows.size}).add_times(tile, true, partial, 0);
      for (Index k = 0; k < outputs; ++k) partial(features(), k) += own.scores.col(k).sum();
    });
    G = gather_rows(sum, Range{0, cols()});
    scale_gradient(G);
    return sum(cols(), 0);
  }

  double rough_pass(const Matrix& U, BlockFunction f, Matrix& G) const override {
    if (!floats_ || !floats_->suits(*this, U.cols())) floats_ = std::make_shared<FloatRows>(*this, U.cols());
    return floats_->pass(*this, X_, U, f, G);
  }

  [[nodiscard]] Vector gram_diagonal(const Vector& h) const override {
    const Matrix sum = sum_over_tiles(cols(), 1, [&](Range rows, Range some, Buffers& own, Matrix& partial) {
      own.scores.resize(some.size, rows.size);
      X_.copy(rows, some, own.scores.data(), some.size, 1);
      const Vector origin = center().segment(some.first, some.size);
      const Vector factor = scale().segment(some.first, some.size);
      auto squares = partial.col(0).segment(some.first, some.size);
      for (Index i = 0; i < rows.size; ++i) {
        squares += h[rows.first + i] * (own.scores.col(i) - origin).cwiseProduct(factor).cwiseAbs2();
      }
    });
    Vector diagonal = sum;
    diagonal[features()] = scale()[features()] * h.sum();
    return diagonal;
  }

  [[nodiscard]] Matrix outer_gram(const Vector& d) const override {
    return sum_outer_products(features(), rows(), Precision::full, [&](Range some, Matrix& block) {
      X_.copy(Range{0, rows()}, some, block.data(), 1, rows());
      for (Index j = some.first; j < some.end(); ++j) {
        auto x = block.col(j - some.first).array();
        x = (x - center()[j]) * (scale()[j] * d[j]);
      }
      return rows_in(block);
    });
  }

  [[nodiscard]] Compressed columns(IndexSet features) const override {
    check_memory("the working set", rows(), features.size());
    Compressed lines{.length = rows(), .dense = true, .value = std::vector<double>(rows() * features.size())};
    X_.copy(Range{0, rows()}, features, lines.value.data(), 1, rows());
    for (Index j = 0; j < features.size(); ++j) {
      VectorMap(&lines.value[j * rows()], rows()) *= scale()[features[j]];
      lines.start.push_back((j + 1) * rows());
    }
    return lines;
  }

  [[nodiscard]] std::shared_ptr<Design> subset(IndexSet features) const override {
    check_memory("the working set", rows(), features.size());
    const auto copy = std::make_shared<Matrix>(large_matrix(rows(), features.size()));
    X_.copy(Range{0, rows()}, features, copy->data(), 1, rows());
    for (Index j = 0; j < features.size(); ++j) copy->col(j) *= scale()[features[j]];
    return std::make_shared<DenseDesign>(DenseView(copy), weights(), has_intercept(), input_epsilon());
  }

  void prepare_for_many_fits() override { X_.gather_kept_rows(); }

  [[nodiscard]] std::shared_ptr<Design> clone() const override {
    auto copy = std::make_shared<DenseDesign>(*this);
    copy->floats_.reset();
    return copy;
  }

 private:
  struct Buffers {
    Vector tile;
    Matrix scores;
  };
  using TileFunction = FunctionRef<void(Range rows, Range features, Buffers&, Matrix& sum)>;

  /// Tiles of a wide X span all rows and some columns; tiles of a tall X, the reverse.
  [[nodiscard]] bool is_wide() const { return rows() < features(); }

  [[nodiscard]] Matrix sum_over_tiles(Index sum_rows, Index sum_cols, TileFunction f) const {
    const Index items = is_wide() ? features() : rows();
    const int threads = threads_for(items, stored() / items * sum_cols + 8);
    return parallel_sum(items, threads, sum_rows, sum_cols, [&](Range range, Matrix& sum) {
      Buffers own;
      // With several outputs, a larger tile spreads the cost of gathering its sums.
      const Index lines = std::max<Index>(is_wide() ? X_.tile_cols() : X_.tile_rows(features()), sum_cols > 3 ? 64 : 0);
      for_blocks(range, lines, [&](Range block) {
        f(is_wide() ? Range{0, rows()} : block, is_wide() ? block : all_features(), own, sum);
      });
    });
  }

  /// Finds each column's moments, and any NaN, in one read. Differences from the heaviest row make a
  /// constant column exactly zero, and bound the cancellation in the variance.
  void measure_columns() {
    const Index heaviest = place_of_largest(weights());
    Vector reference(features());
    X_.copy(Range{heaviest, 1}, all_features(), reference.data(), features(), 1);
    const Matrix sums = sum_over_tiles(features(), 3, [&](Range rows, Range some, Buffers& own, Matrix& partial) {
      X_.tile(rows, some, own.tile).add_moments(&weights()[rows.first], &reference[some.first], partial, some.first);
    });
    if (!std::isfinite(sums.col(1).sum())) X_.check_finite(Range{0, rows()});
    for (Index j = 0; j < features(); ++j) {
      constexpr double safe = 1e100;  // between its reciprocal and it, squares keep their digits
      const double size = sums(j, 1);
      const double unit = size > safe || size < 1 / safe ? reciprocal_power_of_two(size) : 1.0;
      const double square = unit == 1 ? sums(j, 2) : mean_square(j, reference[j], unit);
      const double offset = sums(j, 0) * unit;
      const double deviation = std::sqrt(std::max(square - offset * offset, 0.0)) / unit;
      const bool is_rounding =
          deviation > 0 && deviation <= rounding_of(reference[j], input_epsilon()) && is_constant(column(j));
      set_moments(j, reference[j], sums(j, 0), is_rounding ? 0.0 : deviation);
    }
  }

  [[nodiscard]] Vector column(Index j) const {
    Vector x(rows());
    X_.copy(Range{0, rows()}, Range{j, 1}, x.data(), 1, rows());
    return x;
  }

  [[nodiscard]] bool is_constant(const Vector& x) const {
    return detail::is_constant({x.data(), x.data() + x.size()}, input_epsilon());
  }

  [[nodiscard]] double mean_square(Index j, double reference, double unit) const {
    const Vector x = (column(j).array() - reference) * unit;
    return weights().dot(x.cwiseAbs2());
  }

  void set_shift(Vector& shift, bool /*must*/) override { X_.set_shift(shift); }

  [[nodiscard]] Matrix storage_times(IndexSet features, const Matrix& W) const override {
    constexpr Index gather_cost = 8;  // a gathered entry costs about as much as this many streamed ones
    if (features.is_contiguous() || features.size() * gather_cost < this->features()) return X_.times(features, W);
    Matrix padded = Matrix::Zero(this->features(), W.cols());
    for (Index k = 0; k < W.cols(); ++k) {
      for (Index j = 0; j < features.size(); ++j) padded(features[j], k) = W(j, k);
    }
    return X_.times(all_features(), padded);
  }

  [[nodiscard]] Matrix storage_transposed_times(const Matrix& D) const override {
    return sum_over_tiles(cols(), D.cols(), [&](Range rows, Range some, Buffers& own, Matrix& partial) {
      TileProducts(D, rows).add_times(X_.tile(rows, some, own.tile), true, partial, some.first);
    });
  }

  void storage_copy(IndexSet rows, IndexSet features, Matrix& block) const override {
    X_.copy(rows, features, block.data(), block.rows(), 1);
  }

  [[nodiscard]] Matrix lower_gram(const Vector& h, IndexSet features, Precision precision, Index known) const override {
    const bool counts_all = h.minCoeff() > 0;
    const Indices positive = counts_all ? Indices() : positive_entries(h);
    const IndexSet counted = counts_all ? IndexSet(Range{0, rows()}) : IndexSet(positive);
    return sum_outer_products(
        counted.size(), features.size() + 1, precision,
        [&](Range range, Matrix& block) {
          if (!X_.is_row_major()) return weighted_columns(counted.slice(range), features, h, block);
          copy_rows(counted.slice(range), features, block, true, h.data());
          return rows_in(block);
        },
        known);
  }

  /// The transpose of what `copy_rows` gives, which is quicker to make from an X that is stored by columns.
  Strided weighted_columns(IndexSet rows, IndexSet features, const Vector& h, Matrix& block) const {
    const Index count = features.size();
    const Eigen::ArrayXd roots = gather(h, rows).array().sqrt();
    block.resize(rows.size(), count + 1);
    X_.copy(rows, features, block.data(), 1, rows.size());
    for (Index j = 0; j < count; ++j)
      block.col(j) = (block.col(j).array() - center()[features[j]]) * scale()[features[j]] * roots;
    block.col(count) = scale()[this->features()] * roots;
    return columns_in(block);
  }

  DenseView X_;
  mutable std::shared_ptr<FloatRows> floats_;
};

}  // namespace ridgeline::detail
