#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/linalg/compressed.hpp>
#include <ridgeline/linalg/double_double.hpp>
#include <ridgeline/linalg/gram.hpp>
#include <ridgeline/linalg/selection.hpp>
#include <utility>

namespace ridgeline::detail {

/// The power of two that brings `size` to about 1. Scaling by it is exact.
inline double reciprocal_power_of_two(double size) {
  constexpr int widest = 1000;  // leaves room below the range of a double
  return size > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(size), -widest, widest)) : 1.0;
}

/// A column is far from zero beyond this many times its spread. Nearer ones lose under 2 digits in a product.
inline constexpr double far_from_zero = 32;

/// Takes the scores of a block of rows that starts at the given row, replaces them by derivatives,
/// and returns the block's loss. It is called from several threads at once.
using BlockFunction = FunctionRef<double(Index, Matrix&)>;

/// The matrix that solvers see, in place of the user's X:
///
///     Z = [ (X - 1 center') diag(scale),  1 ]
///
/// Its last column carries the intercept. At first Z is in the user's coordinates; `standardize`
/// centres and scales it. A column that can explain nothing is "dead" and reads as zeros: a constant
/// feature once centred, or the last column when there is no intercept. Rows of weight zero are gone.
/// Z is never formed. An operation on selected features also covers the last column, in last place.
///
/// Subtracting the centre after a product cancels digits if a column is far from zero, as a
/// timestamp is. The storage therefore subtracts an "anchor" from such a column as it reads it, and
/// `center_` is only what remains. Single rows are for use before `standardize`.
class Design : public Rows {
 public:
  [[nodiscard]] Index rows() const { return weights_.size(); }
  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index cols() const { return features_ + 1; }
  [[nodiscard]] Range all_features() const { return {0, features_}; }
  [[nodiscard]] bool has_intercept() const { return scale_[features_] != 0; }

  [[nodiscard]] bool is_standardized() const { return centred_; }
  /// The number of entries that a pass reads.
  [[nodiscard]] virtual Index stored() const = 0;

  /// The rows of the user's X that have weight, their weights divided by the total, and that total.
  [[nodiscard]] const Indices& kept_rows() const { return kept_; }
  [[nodiscard]] const Vector& weights() const { return weights_; }
  [[nodiscard]] double total_weight() const { return total_weight_; }

  /// The weighted mean and standard deviation of each column of X. Without an intercept nothing may be
  /// centred, so the mean counts as zero and the spread is the root mean square.
  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Vector& spread() const { return spread_; }
  [[nodiscard]] const Vector& scale() const { return scale_; }
  [[nodiscard]] const Vector& center() const { return center_; }

  /// The rounding of the user's numbers, relative to each.
  [[nodiscard]] double input_epsilon() const { return input_epsilon_; }

  /// How much of a column of Z, relative to its norm, may be the rounding of the user's numbers.
  [[nodiscard]] double resolution(Index j) const {
    constexpr double most = 1e-3;  // a column that varies at all is never taken for a constant
    if (j == features_ || spread_[j] == 0) return 0;
    return std::min(most, 2 * input_epsilon_ * std::hypot(1.0, mean_[j] / spread_[j]));
  }

  /// Centres the features, and scales each by a power of two so that its variance plus its L2
  /// penalty `l2[j]` is about 1.
  void standardize(const Vector& l2) {
    for (Index j = 0; j < features_; ++j) set_scale(j, l2[j]);
    if (std::exchange(centred_, true)) return;
    for (Index j = 0; j < features_; ++j) {
      anchor_[j] = spread_[j] > 0 && std::abs(mean_[j]) > far_from_zero * spread_[j] ? mean_[j] : 0.0;
    }
    if (max_abs(anchor_) > 0) set_anchor(anchor_);
    // An anchor is the mean to the last digit of the column's entries; `mean_error_` is the rest.
    for (Index j = 0; j < features_; ++j) center_[j] = (mean_[j] - anchor_[j]) + mean_error_[j];
  }

  /// Standardizes feature `j` anew, as if its line in `columns` had this mean and standard deviation.
  void restandardize(Index j, double mean, double deviation, double l2) {
    center_[j] = mean / scale_[j];
    mean_[j] = anchor_[j] + center_[j];
    spread_[j] = deviation / scale_[j];
    set_scale(j, l2);
  }

  /// Z U, for selected features. `U` has a row for each, and a last row for the intercept.
  [[nodiscard]] Matrix times(Selection features, const Matrix& U) const {
    const Matrix W = unscaled(features, U);
    Matrix scores = features.size() > 0 ? storage_times(features, W) : zeros(rows(), U.cols());
    add_offsets(W, scores);
    return scores;
  }
  [[nodiscard]] Matrix times(const Matrix& U) const { return times(all_features(), U); }

  /// Z' D
  [[nodiscard]] Matrix transposed_times(const Matrix& D) const {
    Matrix G = storage_transposed_times(D);
    for (Index k = 0; k < D.cols(); ++k) G(features_, k) = sum_of(column(D, k));
    scale_gradient(G);
    return G;
  }

  /// The last row of Z' D.
  [[nodiscard]] Matrix intercept_gradient(const Matrix& D) const {
    Matrix G(1, D.cols());
    for (Index k = 0; k < D.cols(); ++k) G(k) = scale_[features_] * sum_of(column(D, k));
    return G;
  }

  /// Computes the scores Z U, has `f` turn them into derivatives D, sets `G` to Z' D and returns the
  /// sum of what `f` returned. Where it can, the storage does all this in one read of X.
  virtual double pass(const Matrix& U, BlockFunction f, Matrix& G) const {
    Matrix D = times(U);
    const double value = transform(D, f);
    G = transposed_times(D);
    return value;
  }

  /// Applies `f` to all rows of `scores`, in place, block by block.
  static double transform(Matrix& scores, BlockFunction f) {
    constexpr Index block_rows = 512;  // a loss's temporaries stay in the L1 cache
    constexpr Index cost_of_loss = 16;
    const int parts = parts_for(scores.rows(), cost_of_loss * scores.cols());
    return parallel_sum(scores.rows(), parts, 1, 1, [&](Range range, Matrix& sum) {
      Matrix block;
      for_blocks(range, block_rows, [&](Range rows) {
        block.resize(rows.size, scores.cols());
        for (Index k = 0; k < scores.cols(); ++k) assign(column(block, k), {&scores(rows.first, k), rows.size});
        sum(0) += f(rows.first, block);
        for (Index k = 0; k < scores.cols(); ++k) assign({&scores(rows.first, k), rows.size}, column(block, k));
      });
    })(0);
  }

  /// Z' diag(h) Z, for selected features and h >= 0. Rows with h = 0 cost nothing.
  [[nodiscard]] Matrix gram(const Vector& h, Selection features, Precision precision = Precision::full) const {
    if (features.size() == 0) return intercept_gradient(to_matrix(h, rows()));
    Matrix G = lower_gram(h, features, precision);
    symmetrize(G);
    return G;
  }

  /// The diagonal of Z' diag(h) Z.
  [[nodiscard]] virtual Vector gram_diagonal(const Vector& h) const = 0;

  /// The lower triangle of Z diag(d)^2 Z', leaving out the last column of Z.
  [[nodiscard]] virtual Matrix outer_gram(const Vector& d) const = 0;

  /// Selected rows of Z, as the columns of `block`. Without centring they are exact. With `h`, each is times the
  /// root of its entry there.
  void copy_rows(Selection rows, Selection features, Matrix& block, bool centred = true,
                 const double* h = nullptr) const {
    const Index count = features.size();
    block.resize(count + 1, rows.size());
    storage_copy(rows, features, block);
    Vector shift = zeros(count + 1);
    Vector factor = filled(count + 1, scale_[features_]);
    for (Index j = 0; j < count; ++j) {
      shift[j] = centred ? center_[features[j]] : 0.0;
      factor[j] = scale_[features[j]];
    }
    for (Index i = 0; i < rows.size(); ++i) {
      block(count, i) = 1;
      auto row = column(block, i).eigen();
      row = (row - shift).cwiseProduct(factor) * (h != nullptr ? std::sqrt(h[rows[i]]) : 1.0);
    }
  }

  /// Selected features, scaled but not centred, so that sparse ones stay sparse.
  [[nodiscard]] virtual Compressed columns(Selection features) const = 0;

  /// Coefficients of Z as coefficients of X, each with the intercept in its last row; and back.
  [[nodiscard]] Matrix to_user(const Matrix& U) const {
    Matrix W = U;
    for (Index k = 0; k < U.cols(); ++k) {
      multiply(column(W, k), scale_);
      W(features_, k) = shifted_intercept(W, k, -1);
    }
    return W;
  }
  [[nodiscard]] Matrix from_user(const Matrix& W) const {
    Matrix U = W;
    for (Index k = 0; k < W.cols(); ++k) {
      U(features_, k) = shifted_intercept(W, k, 1);
      for (Index j = 0; j < cols(); ++j) U(j, k) = scale_[j] != 0 ? U(j, k) / scale_[j] : 0.0;
    }
    return U;
  }

 protected:
  Design(Index rows, Index features, const Vector& weights, bool fit_intercept, double input_epsilon)
      : features_(features), input_epsilon_(input_epsilon) {
    check_not_empty(rows, features);
    check_memory("the list of coefficients", features, 1, 16);
    weights_ = checked_weights(weights, rows);
    total_weight_ = sum_of(weights_);
    for (Index i = 0; i < rows; ++i) weights_[i] /= total_weight_;
    kept_ = positive_entries(weights_);
    if (std::ssize(kept_) < rows) weights_ = gather(weights_, kept_);
    for (Vector* per_feature : {&mean_, &mean_error_, &spread_, &center_, &anchor_}) *per_feature = zeros(features);
    scale_ = filled(features + 1, 1);
    scale_[features] = fit_intercept ? 1 : 0;
  }

  /// Records that column `j` has mean `reference + offset` and standard deviation `deviation`.
  void set_moments(Index j, double reference, double offset, double deviation) {
    DoubleDouble mean{reference, 0};
    mean.add(offset);
    constexpr double safe = 1e100;  // its square does not overflow, and hypot is slow
    const bool is_plain = deviation < safe && deviation > 1 / safe && std::abs(mean.hi) < safe;
    spread_[j] = has_intercept() ? deviation
                 : is_plain      ? std::sqrt(deviation * deviation + mean.hi * mean.hi)
                                 : std::hypot(deviation, mean.hi);
    if (!std::isfinite(spread_[j] + mean.hi)) reject("column ", j, " of X is too large to sum");
    if (!has_intercept()) return;
    mean_[j] = mean.hi;
    mean_error_[j] = mean.lo;
  }

  /// Coefficients for the storage's own entries, with what centring adds to every score in the last row.
  [[nodiscard]] Matrix unscaled(Selection features, const Matrix& U) const {
    Matrix W = allocate(U.rows(), U.cols());
    const Index count = features.size();
    for (Index k = 0; k < U.cols(); ++k) {
      double offset = scale_[features_] * U(count, k);
      for (Index j = 0; j < count; ++j) {
        W(j, k) = scale_[features[j]] * U(j, k);
        offset -= center_[features[j]] * W(j, k);
      }
      W(count, k) = offset;
    }
    return W;
  }

  static void add_offsets(const Matrix& W, Matrix& scores) {
    for (Index k = 0; k < W.cols(); ++k) add_constant(column(scores, k), W(W.rows() - 1, k));
  }

  /// Turns the storage's product with D, whose last row holds the sums of D, into Z' D.
  void scale_gradient(Matrix& G) const {
    for (Index k = 0; k < G.cols(); ++k) {
      add_scaled({&G(0, k), features_}, -G(features_, k), center_);
      multiply(column(G, k), scale_);
    }
  }

 private:
  // The storage's side. It holds the kept rows of X, less the anchor.

  /// May set to zero the entries of `anchor` that it cannot apply.
  virtual void set_anchor(Vector& anchor) = 0;
  [[nodiscard]] virtual Matrix storage_times(Selection features, const Matrix& W) const = 0;
  /// The result has `cols()` rows, the last one unset.
  [[nodiscard]] virtual Matrix storage_transposed_times(const Matrix& D) const = 0;
  virtual void storage_copy(Selection rows, Selection features, Matrix& block) const = 0;
  [[nodiscard]] virtual Matrix lower_gram(const Vector& h, Selection features, Precision precision) const = 0;

  void set_scale(Index j, double l2) {
    scale_[j] = spread_[j] > 0 ? reciprocal_power_of_two(std::max(spread_[j], std::sqrt(l2))) : 0.0;
  }

  /// The intercept of output `k` plus `sign` times its score at the centre. The terms may dwarf their sum.
  [[nodiscard]] double shifted_intercept(const Matrix& W, Index k, double sign) const {
    DoubleDouble sum{W(features_, k), 0};
    for (Index j = 0; j < features_; ++j) {
      if (W(j, k) == 0) continue;
      sum.add_product(sign * W(j, k), {center_[j], 0});
      if (anchor_[j] != 0) sum.add_product(sign * W(j, k), {anchor_[j], 0});
    }
    return sum.rounded();
  }

  Index features_;
  double input_epsilon_;
  Indices kept_;
  Vector weights_;
  double total_weight_ = 0;
  Vector mean_;
  Vector mean_error_;
  Vector spread_;
  Vector anchor_;
  Vector center_;
  Vector scale_;
  bool centred_ = false;
};

}  // namespace ridgeline::detail
