#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// A weighted least-squares problem, reduced to a triangle by Givens rotations without square roots (Gentleman, 1973).
/// With z a row's features and then its target, less their means, its objective in v = (w, -1) is
///
///     sum_j d_j (L.col(j) . v)^2,   where L is lower triangular with a unit diagonal.
///
/// So w comes from back substitution, and the last d is the least objective. Rotations lose no more digits than the
/// batch fit's QR does. `Size` is the number of features, or `Eigen::Dynamic`; after construction nothing allocates.
template <int Size>
class RowTriangle {
  static constexpr int entries = Size == Eigen::Dynamic ? Eigen::Dynamic : Size + 1;

 public:
  using Row = Eigen::Matrix<double, entries, 1>;
  using Coef = Eigen::Matrix<double, Size, 1>;

  /// Rotations leave an error of this share of a column's size.
  static constexpr double rounding = 1e-13;

  /// Without rows, and with the penalty `lambda |w|^2`.
  RowTriangle(Index features, double lambda, bool has_intercept)
      : L_(Square::Zero(features + 1, features + 1)),
        d_(Row::Constant(features + 1, lambda)),
        last_(Row::Zero(features + 1)),
        lag_(last_),
        squares_(last_),
        has_intercept_(has_intercept) {
    d_[features] = 0;
  }

  /// Room for the steps below.
  struct Work {
    explicit Work(Index features) : z(Row::Zero(features + 1)), noise(z) {}
    Row z;      ///< Afterwards, what was new in each entry of the row.
    Row noise;  ///< the square of the most that may be rounding in each
  };

  [[nodiscard]] Index features() const { return L_.cols() - 1; }
  [[nodiscard]] double weight() const { return weight_; }
  [[nodiscard]] double least_objective() const { return d_[features()]; }

  /// Adds a row of weight 1, whose entries were rounded to `input_epsilon`.
  void add(const Row& row, double input_epsilon, Work& work) {
    const double before = std::exchange(weight_, weight_ + 1);
    const double inverse = 1 / weight_;
    const double share = has_intercept_ ? before * inverse : 1.0;
    work.z = row;
    if (has_intercept_) {  // Welford's update
      work.z = (row - last_) - lag_;
      last_ = row;
      lag_ = -share * work.z;
    }
    squares_ += share * work.z.cwiseAbs2();
    work.noise = rounding * rounding * inverse * squares_ + (2 * input_epsilon * row).cwiseAbs2();
    rotate_in(0, share, work);
  }

  /// Adds all rows of `other`, in O(p^3).
  void merge(const RowTriangle& other, Work& work) {
    const double before = std::exchange(weight_, weight_ + other.weight_);
    squares_ += other.squares_;
    for (Index j = 0; j <= features(); ++j) {
      if (other.d_[j] == 0) continue;
      work.z = other.L_.col(j);
      work.z[j] = 1;
      work.noise = rounding * rounding / other.d_[j] * squares_;
      work.noise[j] = 0;
      rotate_in(j, other.d_[j], work);
    }
    if (!has_intercept_) return;
    // The two means differ, which is one more row.
    const double share = before / weight_;
    work.z = (other.last_ - last_) + (other.lag_ - lag_);
    last_ = other.last_;
    lag_ = other.lag_ - share * work.z;
    squares_ += share * other.weight_ * work.z.cwiseAbs2();
    work.noise = rounding * rounding / weight_ * squares_;
    rotate_in(0, share * other.weight_, work);
  }

  /// Multiplies all weights, and the penalty, by `factor`.
  void fade(double factor) {
    weight_ *= factor;
    d_ *= factor;
    squares_ *= factor;
  }

  /// Whether feature `j` has next to nothing that those before it do not explain.
  [[nodiscard]] bool is_dependent(Index j) const { return d_[j] < 1e-10 * squares_[j]; }

  /// Replaces what is known of coefficient `j` beyond those before it by its value now, at the same weight or at one
  /// that rounding cannot outweigh, which it returns.
  double hold(Index j, double coefficient, double least_weight) {
    L_.col(j).setZero();
    L_(features(), j) = coefficient;
    return d_[j] = std::max({d_[j], least_weight, rounding * squares_[j]});
  }

  /// Takes what has faded to nothing in column `j` to zero, before it becomes subnormal, and slow.
  void flush(Index j, double least_weight) {
    constexpr double tiny = 1e-150;
    L_.col(j) = (L_.col(j).array().abs() < tiny).select(0.0, L_.col(j));
    if (std::abs(lag_[j]) < tiny) lag_[j] = 0;
    if (squares_[j] < tiny * tiny * 1e50) squares_[j] = 0;
    if (d_[j] < least_weight) d_[j] = j < features() ? least_weight : 0.0;
  }

  void solve(Coef& w) const {
    const Index p = features();
#pragma GCC unroll 16
    for (Index j = p - 1; j >= 0; --j) {
      double sum = L_(p, j);
#pragma GCC unroll 16
      for (Index k = p - 1; k > j; --k) sum -= L_(k, j) * w[k];
      w[j] = sum;
    }
  }

  /// x . w + b, in a form that keeps its digits far from the origin.
  template <class X>
  [[nodiscard]] double score(const X& x, const Coef& w) const {
    const Index p = features();
    return ((x - last_.template head<Size>(p)) - lag_.template head<Size>(p)).dot(w) + lag_[p] + last_[p];
  }

  /// The variance of that score, for noise of variance 1. It uses up `x`.
  template <class X>
  [[nodiscard]] double leverage(X& x) const {
    const Index p = features();
    x = (x - last_.template head<Size>(p)) - lag_.template head<Size>(p);
    double sum = has_intercept_ ? 1 / weight_ : 0.0;
    for (Index j = 0; j < p; ++j) {
      sum += x[j] * x[j] / d_[j];
      for (Index k = j + 1; k < p; ++k) x[k] -= x[j] * L_(k, j);
    }
    return sum;
  }

  static void archive(auto& self, auto& archive) {
    archive("triangle", self.L_)("pivots", self.d_)("last", self.last_)("lag", self.lag_);
    archive("squares", self.squares_)("weight", self.weight_);
    const double sum = self.L_.sum() + self.d_.sum() + self.last_.sum() + self.lag_.sum() + self.squares_.sum();
    archive.require(std::isfinite(sum + self.weight_) && self.d_.minCoeff() >= 0 && self.weight_ >= 0);
  }

 private:
  using Square = Eigen::Matrix<double, entries, entries, Eigen::ColMajor>;

  /// Rotates `work.z`, which is zero before entry `first`, into the triangle. What is new in an entry counts only above
  /// its noise, since a dependent feature would else fit the target to rounding errors.
  void rotate_in(Index first, double weight, Work& work) {
    const Index p = features();
    Row& z = work.z;
#pragma GCC unroll 16
    for (Index j = 0; j < p; ++j) {
      if (j < first) continue;
      const double x = z[j];
      double kept = 1;
      double gain = 0;
      if (const double added = weight * x * x; x * x > work.noise[j] && added > std::numeric_limits<double>::min()) {
        const double inverse = 1 / (d_[j] + added);
        kept = d_[j] * inverse;
        gain = weight * x * inverse;
        d_[j] += added;
        weight *= kept;
      } else {
        z[j] = 0;
      }
#pragma GCC unroll 16
      for (Index k = j + 1; k <= p; ++k) {
        const double entry = L_(k, j);
        L_(k, j) = kept * entry + gain * z[k];
        z[k] -= x * entry;
      }
    }
    d_[p] += weight * z[p] * z[p];
  }

  Square L_;  // its diagonal is not stored
  Row d_;
  Row last_;  // The mean is the last row plus its lag, which keeps the digits of a timestamp.
  Row lag_;
  Row squares_;  // of the centred columns
  double weight_ = 0;
  bool has_intercept_;
};

}  // namespace ridgeline::detail
