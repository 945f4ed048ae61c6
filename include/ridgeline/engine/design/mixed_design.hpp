#pragma once

#include <ridgeline/engine/design/mixed_gram.hpp>
#include <ridgeline/engine/design/sparse_design.hpp>
#include <ridgeline/engine/linalg/merge.hpp>

namespace ridgeline::detail {

/// A design over a `MixedMatrix`. Its passes work on the codes, a block of rows and one categorical at a time: a
/// product looks up each row's coefficient. Only a solver that visits single rows makes it write them out.
class MixedDesign final : public UncentredDesign<MixedDesign> {
 public:
  MixedDesign(MixedMatrix X, const Vector& weights, bool fit_intercept, double input_epsilon)
      : UncentredDesign(X.rows(), X.cols(), weights, fit_intercept, input_epsilon), X_(std::move(X)) {
    if (rows() < X_.rows()) X_ = gather_rows(X_, kept_rows());
    Vector column;
    for (Index j = 0; j < numbers(); ++j) {
      column = X_.numbers().col(j);
      measure_column(j, {column.data(), nullptr, rows()});
    }
    measure_columns(numbers());
  }

  MixedDesign(const MixedDesign& other) : UncentredDesign(other), X_(other.X_) {}

  [[nodiscard]] Index stored() const override { return rows() * (numbers() + categoricals()); }
  [[nodiscard]] bool has_cheap_gram() const override { return numbers() + categoricals() <= 24; }

  [[nodiscard]] Line row(Index i, Vector& /*buffer*/) const override { return by_row()[i]; }
  void prefetch(std::span<const Index> order, std::size_t at, const double* w) const override {
    by_row().prefetch(order, at, w);
  }

  double pass(const Matrix& U, BlockFunction f, Matrix& G) const override {
    const Matrix W = padded(all_features(), unscaled(all_features(), U));
    // One more row than the gradient has: it carries the loss.
    const Matrix sums =
        parallel_sum(rows(), threads(16 * U.cols()), W.rows() + 1, U.cols(), [&](Range range, Matrix& sum) {
          Matrix block;
          for_blocks(range, block_rows, [&](Range some) {
            multiply(some, W, block);
            block.rowwise() += W.row(W.rows() - 1);
            sum(W.rows(), 0) += f(some.first, block);
            add_transposed(some, block, sum);
            sum.row(W.rows() - 1) += block.colwise().sum();
          });
        });
    G = unpadded(sums);
    scale_gradient(G);
    return sums(W.rows(), 0);
  }

  [[nodiscard]] std::shared_ptr<Design> subset(IndexSet features) const override {
    return sparse_subset(*this, features);
  }

  [[nodiscard]] Range exclusive_features() const override {
    const Index c = widest_categorical();
    return c < 0 ? Range{} : Range{first_column(X_, c), categorical(c).levels};
  }

  [[nodiscard]] std::optional<BorderedGram> bordered_gram(const Vector& h) const override {
    if (widest_categorical() < 0) return std::nullopt;
    return mixed_bordered_gram(X_, widest_categorical(), scale(), h);
  }

  [[nodiscard]] std::shared_ptr<Design> clone() const override { return std::make_shared<MixedDesign>(*this); }

 private:
  friend UncentredDesign;

  static constexpr Index block_rows = 512;  // their scores stay in the L1 cache

  [[nodiscard]] Index numbers() const { return X_.numbers().cols(); }
  [[nodiscard]] Index categoricals() const { return std::ssize(X_.categoricals()); }
  [[nodiscard]] const Categorical& categorical(Index c) const { return X_.categoricals()[c]; }

  /// For a sum with an entry for each column. A thread gets more work than that.
  [[nodiscard]] int threads(Index cost_of_row) const {
    return std::min(threads_for(rows(), cost_of_row + stored() / rows()), threads_for(stored() / cols() + 1, 16384));
  }

  const Compressed& by_row() const {
    std::call_once(writing_, [&] { by_row_ = rows_of(X_); });
    return by_row_;
  }

  // A "padded" matrix has a spare row before each categorical's, so that the code -1 needs no test.

  [[nodiscard]] Index padded_first(Index c) const { return first_column(X_, c) + c + 1; }

  /// `W` has a row for each of `features`, and then a last one.
  [[nodiscard]] Matrix padded(IndexSet features, const Matrix& W) const {
    Matrix all = Matrix::Zero(cols() + categoricals(), W.cols());
    for (Index at = 0, c = 0; at < features.size(); ++at) {
      while (features[at] >= first_column(X_, c)) ++c;
      all.row(features[at] + c) = W.row(at);
    }
    all.bottomRows(1) = W.bottomRows(1);
    return all;
  }

  [[nodiscard]] Matrix unpadded(const Matrix& all) const {
    Matrix G(cols(), all.cols());
    G.topRows(numbers()) = all.topRows(numbers());
    for (Index c = 0; c < categoricals(); ++c)
      G.middleRows(first_column(X_, c), categorical(c).levels) = all.middleRows(padded_first(c), categorical(c).levels);
    G.row(features()) = all.row(features() + categoricals());
    return G;
  }

  /// Calls `f(i, code, value)` for each of the rows `some`, counted from the first of them.
  template <class F>
  static void for_codes(const Categorical& one, Range some, const F& f) {
    const int* codes = one.codes.data() + some.first;
    if (one.values.size() == 0) {
      for (Index i = 0; i < some.size; ++i) f(i, codes[i], 1.0);
    } else {
      for (Index i = 0; i < some.size; ++i) f(i, codes[i], one.values[some.first + i]);
    }
  }

  /// The rows `some` times a padded `W`, without its last row.
  void multiply(Range some, const Matrix& W, Matrix& block) const {
    block.resize(some.size, W.cols());
    for (Index k = 0; k < W.cols(); ++k) {
      block.col(k).noalias() = X_.numbers().middleRows(some.first, some.size) * W.col(k).head(numbers());
      for (Index c = 0; c < categoricals(); ++c) {
        for_codes(categorical(c), some,
                  [w = W.col(k).data() + padded_first(c), z = &block(0, k)](Index i, int code, double x) {
                    z[i] += x * w[code];
                  });
      }
    }
  }

  /// Adds the transpose of the rows `some`, times `block`, to a padded `sum`.
  void add_transposed(Range some, const Matrix& block, Matrix& sum) const {
    for (Index k = 0; k < block.cols(); ++k) {
      for (Index j = 0; j < numbers(); ++j)
        sum(j, k) += X_.numbers().col(j).segment(some.first, some.size).dot(block.col(k));
      for (Index c = 0; c < categoricals(); ++c) {
        for_codes(categorical(c), some,
                  [g = sum.col(k).data() + padded_first(c), d = &block(0, k)](Index i, int code, double x) {
                    g[code] += x * d[i];
                  });
      }
    }
  }

  [[nodiscard]] Matrix storage_times(IndexSet features, const Matrix& W) const override {
    const Matrix all = padded(features, W);
    Matrix scores = large_matrix(rows(), W.cols());
    parallel_ranges(rows(), threads_for(rows(), stored() / rows() * W.cols()), [&](int, Range range) {
      Matrix block;
      for_blocks(range, block_rows, [&](Range some) {
        multiply(some, all, block);
        scores.middleRows(some.first, some.size) = block;
      });
    });
    return scores;
  }

  [[nodiscard]] Matrix storage_transposed_times(const Matrix& D) const override {
    return unpadded(parallel_sum(rows(), threads(0), cols() + categoricals(), D.cols(), [&](Range range, Matrix& sum) {
      for_blocks(range, block_rows,
                 [&](Range some) { add_transposed(some, D.middleRows(some.first, some.size), sum); });
    }));
  }

  void storage_copy(IndexSet rows, IndexSet features, Matrix& block) const override {
    block.setZero();
    for (Index i = 0; i < rows.size(); ++i) {
      for_each_in_row(X_, rows[i], [&](Index j, double x) {
        if (const Index at = features.find(j); at >= 0) block(at, i) = x;
      });
    }
  }

  /// Only numbers get one. The chunks of a pool, which must take any, are sparse designs.
  void set_shift(Vector& shift, bool /*must*/) override {
    shift.tail(features() - numbers()).setZero();
    X_ = derived_from(X_, X_.numbers().rowwise() - shift.head(numbers()).transpose(), X_.categoricals());
    if (by_row_.lines() > 0) by_row_ = rows_of(X_);
  }

  template <class Add>
  [[nodiscard]] Matrix column_sums(Index count, const Add& add) const {
    return parallel_sum(rows(), threads(0), count, features(), [&](Range range, Matrix& sums) {
      for_blocks(range, block_rows, [&](Range some) {
        for (Index j = 0; j < numbers(); ++j) {
          for (Index i = some.first; i < some.end(); ++i) add(i, j, X_.numbers()(i, j), &sums(0, j));
        }
        for (Index c = 0; c < categoricals(); ++c) {
          for_codes(categorical(c), some, [&, first = first_column(X_, c)](Index i, int code, double x) {
            if (code >= 0) add(some.first + i, first + code, x, &sums(0, first + code));
          });
        }
      });
    });
  }

  [[nodiscard]] Compressed stored_columns(IndexSet features) const {
    Indices places(this->features(), -1);
    for (Index at = 0; at < features.size(); ++at) places[features[at]] = at;
    Compressed picked{.length = features.size()};
    for (Index i = 0; i < rows(); ++i) {
      for_each_in_row(X_, i, [&](Index j, double x) {
        if (places[j] >= 0 && x != 0) picked.push(places[j], x);
      });
      picked.end_line();
    }
    return picked.transposed();
  }

  [[nodiscard]] Matrix raw_gram(const Vector& h, IndexSet features) const {
    return MixedGram(X_, scale(), features).lower_triangle(h);
  }

  /// The one with the most levels; negative if none has any.
  [[nodiscard]] Index widest_categorical() const {
    const auto widest = std::ranges::max_element(X_.categoricals(), {}, &Categorical::levels);
    return categoricals() > 0 && widest->levels > 0 ? widest - X_.categoricals().begin() : -1;
  }

  MixedMatrix X_;  // the kept rows, less the shift
  mutable Compressed by_row_;
  mutable std::once_flag writing_;
};

}  // namespace ridgeline::detail
