#pragma once

#include <ridgeline/engine/linalg/moments.hpp>
#include <ridgeline/engine/memory.hpp>
#include <ridgeline/engine/threads.hpp>

namespace ridgeline::detail {

/// The power of two that brings `size` to about 1. Scaling by it is exact.
inline double reciprocal_power_of_two(double size) {
  constexpr int widest = 1000;  // leaves room below the range of a double
  return size > 0 ? std::ldexp(1.0, -std::clamp(std::ilogb(size), -widest, widest)) : 1.0;
}

/// A column is far from zero beyond this many times its spread. Nearer ones lose under 2 digits in a product.
inline constexpr double far_from_zero = 32;

/// The share of a column's spread that may be the rounding of its entries.
inline double rounding_share(double input_epsilon, double mean, double spread) {
  return 2 * input_epsilon * std::hypot(1.0, mean / spread);
}

/// The shape and the coordinates of the matrix that solvers see, in place of the user's X:
///
///     Z = [ (X - 1 center') diag(scale),  1 ]
///
/// Its last column carries the intercept. At first Z is in the user's coordinates; `standardize`
/// centres and scales it. A column that can explain nothing is "dead" and reads as zeros: a constant
/// feature once centred, or the last column when there is no intercept. Rows of weight zero are gone.
///
/// Subtracting the centre after a product cancels digits if a column is far from zero, as a
/// timestamp is. The storage therefore subtracts a "shift" from such a column as it reads it, and
/// `center_` is only what remains.
class StandardizedMatrix {
 public:
  virtual ~StandardizedMatrix() = default;

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index features() const { return features_; }
  [[nodiscard]] Index cols() const { return features_ + 1; }
  [[nodiscard]] Range all_features() const { return {0, features_}; }
  [[nodiscard]] bool has_intercept() const { return scale_[features_] != 0; }

  [[nodiscard]] bool is_standardized() const { return revision_ > 0; }
  /// It changes whenever the coordinates do.
  [[nodiscard]] int revision() const { return revision_; }
  /// The number of entries that a pass reads.
  [[nodiscard]] virtual Index stored() const = 0;

  [[nodiscard]] virtual bool is_sparse() const = 0;
  /// Whether the rows can be reached only through sums: see `Pool`.
  [[nodiscard]] virtual bool is_pooled() const { return false; }
  [[nodiscard]] double total_weight() const { return total_weight_; }

  /// The weighted mean and standard deviation of each column of X. Without an intercept nothing may be
  /// centred, so the mean counts as zero and the spread is the root mean square.
  [[nodiscard]] const Vector& mean() const { return mean_; }
  [[nodiscard]] const Vector& spread() const { return spread_; }
  [[nodiscard]] const Vector& scale() const { return scale_; }
  [[nodiscard]] const Vector& center() const { return center_; }

  /// The least and the greatest sum of squares of a centred feature that varies; both zero if none does.
  [[nodiscard]] std::pair<double, double> range_of_squares() const {
    const double most = spread_.lpNorm<Eigen::Infinity>();
    double least = most;
    for (const double spread : spread_) least = spread > 0 ? std::min(least, spread) : least;
    return {total_weight_ * least * least, total_weight_ * most * most};
  }

  /// The rounding of the user's numbers, relative to each.
  [[nodiscard]] double input_epsilon() const { return input_epsilon_; }

  /// How much of a column of Z, relative to its norm, may be the rounding of the user's numbers.
  [[nodiscard]] double resolution(Index j) const {
    constexpr double most = 1e-3;  // which columns are constant was decided by the range of their entries
    if (j == features_ || spread_[j] == 0) return 0;
    return std::min(most,
                    resolutions_.size() > 0 ? resolutions_[j] : rounding_share(input_epsilon_, mean_[j], spread_[j]));
  }

  /// For rows that stand in for others, whose rounding they carry.
  void set_resolutions(Vector resolutions) { resolutions_ = std::move(resolutions); }

  /// For rows that stand in for others, whose centre they share. They are not to be standardized.
  void set_center(Vector center) { center_ = std::move(center); }

  /// The loss's Hessian at some recent fit, roughly, in the coordinates that had this `scale`.
  struct RecentGram {
    Matrix gram;
    Vector scale;
    double total;  ///< of the rows' curvatures
  };
  /// It preconditions the next fit of a path, which then takes half the time. Only the thread that runs the path uses
  /// it.
  mutable std::shared_ptr<const RecentGram> recent_gram;

  /// `Moments` for each feature, before `standardize`.
  [[nodiscard]] Matrix moments() const {
    Matrix all(Moments::size, features_);
    for (Index j = 0; j < features_; ++j)
      Moments{total_weight_, {mean_[j], mean_error_[j]}, spread_[j], input_epsilon_}.write(all, j);
    return all;
  }

  /// Centres the features, and scales each by a power of two so that its variance plus its L2
  /// penalty `l2[j]` is about 1.
  void standardize(const Vector& l2) {
    for (Index j = 0; j < features_; ++j) set_scale(j, l2[j]);
    if (revision_++ > 0) return;
    for (Index j = 0; j < features_; ++j) {
      shift_[j] = spread_[j] > 0 && std::abs(mean_[j]) > far_from_zero * spread_[j] ? mean_[j] : 0.0;
    }
    if (shift_.lpNorm<Eigen::Infinity>() > 0) set_shift(shift_, false);
    // A shift is the mean to the last digit of the column's entries; `mean_error_` is the rest.
    for (Index j = 0; j < features_; ++j) center_[j] = (mean_[j] - shift_[j]) + mean_error_[j];
  }

  /// Standardizes feature `j` anew, as if its line in `columns` had this mean and standard deviation.
  void restandardize(Index j, double mean, double deviation, double l2) {
    center_[j] = mean / scale_[j];
    mean_[j] = shift_[j] + center_[j];
    spread_[j] = deviation / scale_[j];
    set_scale(j, l2);
    ++revision_;
  }

  /// Coefficients of Z as coefficients of X, each with the intercept in its last row; and back.
  [[nodiscard]] Matrix to_user(const Matrix& U) const {
    Matrix W = U;
    for (Index k = 0; k < U.cols(); ++k) {
      W.col(k).array() *= scale_.array();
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
  StandardizedMatrix(const StandardizedMatrix&) = default;
  StandardizedMatrix(Index rows, Index features, bool fit_intercept, double input_epsilon)
      : rows_(rows), features_(features), input_epsilon_(input_epsilon) {
    check_not_empty(rows, features);
    check_memory("the list of coefficients", features, 1, 32);
    for (Vector* per_feature : {&mean_, &mean_error_, &spread_, &center_, &shift_}) {
      *per_feature = large_vector(features);
      per_feature->setZero();
    }
    scale_ = Vector::Ones(features + 1);
    scale_[features] = fit_intercept ? 1 : 0;
  }

  void take_coordinates(const StandardizedMatrix& whole) {
    if (revision_ == whole.revision_) return;
    const bool is_first = !is_standardized();
    const Index own_rows = rows_;
    *this = whole;
    rows_ = own_rows;
    if (is_first && shift_.lpNorm<Eigen::Infinity>() > 0) set_shift(shift_, true);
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
    if (!std::isfinite(spread_[j] + mean.hi)) reject(at_column(j), " of X is too large to sum");
    if (!has_intercept()) return;
    mean_[j] = mean.hi;
    mean_error_[j] = mean.lo;
  }

  Index rows_;
  Index features_;
  double total_weight_ = 0;
  Vector center_;
  Vector scale_;

 private:
  StandardizedMatrix& operator=(const StandardizedMatrix&) = default;

  /// Unless it `must` apply them all, the storage may set entries of `shift` to zero.
  virtual void set_shift(Vector& /*shift*/, bool /*must*/) {}

  void set_scale(Index j, double l2) {
    scale_[j] = spread_[j] > 0 ? reciprocal_power_of_two(std::max(spread_[j], std::sqrt(l2))) : 0.0;
  }

  /// The intercept of output `k` plus `sign` times its score at the centre. The terms may dwarf their sum.
  [[nodiscard]] double shifted_intercept(const Matrix& W, Index k, double sign) const {
    DoubleDouble sum{W(features_, k), 0};
    for (Index j = 0; j < features_; ++j) {
      if (W(j, k) == 0) continue;
      sum.add_product(sign * W(j, k), {center_[j], 0});
      if (shift_[j] != 0) sum.add_product(sign * W(j, k), {shift_[j], 0});
    }
    return sum.rounded();
  }

  double input_epsilon_;
  Vector resolutions_;
  Vector mean_;
  Vector mean_error_;
  Vector spread_;
  Vector shift_;
  int revision_ = 0;  // of the coordinates
};

/// The positions, among the parameters of all `outputs`, of those of `features` and of the intercepts.
inline Indices parameter_places(const StandardizedMatrix& design, Index outputs, const Indices& features) {
  Indices places;
  for (Index base = 0; base < outputs * design.cols(); base += design.cols()) {
    for (const Index j : features) places.push_back(base + j);
    places.push_back(base + design.features());
  }
  return places;
}

}  // namespace ridgeline::detail
