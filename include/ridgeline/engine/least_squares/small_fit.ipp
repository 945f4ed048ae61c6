#pragma once

#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/linalg/double_double.hpp>
#include <ridgeline/engine/problem/relative_error.hpp>
#include <ridgeline/engine/small_fit.hpp>
#include <ridgeline/engine/solution.hpp>

namespace ridgeline::detail {

/// Least squares with an even L2 penalty on so few numbers that stating a `Problem` would take most of the time. It is
/// `solve_by_factorization` on the stack: Cholesky, and a step of refinement from residuals in doubled precision, which
/// also proves the result. It declines whatever is not plainly well conditioned, and that includes all bad input.
class SmallLeastSquares {
 public:
  static constexpr Index most_features = 12;
  static constexpr Index most_entries = 2048;  // of X and y; 16 kB

  /// `X` must fit within those limits. `l2` is the multiple of |w|^2 beside the summed
  /// squares.
  SmallLeastSquares(const DenseView& X, const double* y, double l2, bool has_intercept)
      : y_(y), l2_(l2), has_intercept_(has_intercept), n_(X.rows()), p_(X.cols()), means_(p_ + 1), L_(p_, p_) {
    X.copy(Range{0, n_}, Range{0, p_}, X_.data(), 1, n_);
  }

  [[nodiscard]] bool has_narrow_column() const {
    for (Index j = 0; j < p_; ++j) {
      const ConstVectorMap x(&X_[j * n_], n_);
      if (x.maxCoeff() - x.minCoeff() < 1) return true;
    }
    return false;
  }

  /// The objective is the sum of squares plus the penalty.
  [[nodiscard]] std::optional<Solution> solve(double tolerance) {
    if (!centre() || !factor()) return std::nullopt;
    const double null_value = column(p_).squaredNorm();
    Short w = inverse_times(correlations());
    const double intercept = means_[p_] - means_.head(p_).dot(w);
    const double shift = set_residuals(w, intercept);
    const Short descent = correlations() - l2_ * w;
    const Short step = inverse_times(descent);
    for (Index j = 0; j < p_; ++j) column(p_) -= step[j] * column(j);
    w += step;
    const double value = column(p_).squaredNorm() + l2_ * w.squaredNorm();
    const double error = relative_error(2 * descent.dot(step), value, null_value);
    if (!(error <= tolerance)) return std::nullopt;
    Solution solution{Matrix(p_ + 1, 1),
                      {.status = Status::converged,
                       .iterations = 1,
                       .objective = value,
                       .optimality = error,
                       .solver = "small Cholesky"}};
    solution.parameters << w, intercept + (shift - means_.head(p_).dot(step));
    if (l2_ == 0) solution.report.rank = p_;
    return solution;
  }

 private:
  using Short = Eigen::Matrix<double, Eigen::Dynamic, 1, Eigen::ColMajor, most_features + 1, 1>;

  /// Of X less its means. The last is y, and then the residuals.
  [[nodiscard]] VectorMap column(Index j) { return {centred_.data() + j * n_, n_}; }

  bool centre() {
    constexpr double safe = 1e100;    // between its reciprocal and it, a sum of squares has its digits
    constexpr double farthest = 1e6;  // squared means over variances; beyond, the rounding of the entries may matter
    for (Index j = 0; j <= p_; ++j) {
      VectorMap z = column(j);
      z = ConstVectorMap(j < p_ ? &X_[j * n_] : y_, n_);
      means_[j] = has_intercept_ ? z.sum() / static_cast<double>(n_) : 0.0;
      z.array() -= means_[j];
      const double squares = z.squaredNorm();
      if (!(squares > 1 / safe && squares < safe &&
            static_cast<double>(n_) * means_[j] * means_[j] < farthest * squares))
        return false;
      if (j < p_) L_(j, j) = squares + l2_;
    }
    return true;
  }

  /// Turns `L_` into the inverse of the Cholesky factor. With H scaled to a unit diagonal, the trace of its inverse
  /// bounds the reciprocal of its least eigenvalue.
  bool factor() {
    constexpr double most_trace = 1e3;  // the first solution then has 12 digits, and the refined one all
    const Short diagonal = L_.diagonal();
    double trace = 0;
    for (Index i = 0; i < p_; ++i) {
      Short products(i);
      for (Index j = 0; j < i; ++j) products[j] = column(i).dot(column(j));
      const Short row = lower_times(products);
      const double pivot = diagonal[i] - row.squaredNorm();
      if (!(pivot > diagonal[i] / most_trace)) return false;
      L_(i, i) = 1 / std::sqrt(pivot);
      const Short next = -L_(i, i) * upper_times(row);
      for (Index j = 0; j < i; ++j) L_(i, j) = next[j];
      for (Index j = 0; j <= i; ++j) trace += L_(i, j) * L_(i, j) * diagonal[j];
    }
    return trace <= most_trace;
  }

  // With as much of the triangle as fits v.
  [[nodiscard]] Short lower_times(Short v) const {
    for (Index i = v.size() - 1; i >= 0; --i) {
      v[i] *= L_(i, i);
      for (Index j = 0; j < i; ++j) v[i] += L_(i, j) * v[j];
    }
    return v;
  }
  [[nodiscard]] Short upper_times(Short v) const {
    for (Index j = 0; j < v.size(); ++j) {
      v[j] *= L_(j, j);
      for (Index i = j + 1; i < v.size(); ++i) v[j] += L_(i, j) * v[i];
    }
    return v;
  }
  [[nodiscard]] Short inverse_times(const Short& v) const { return upper_times(lower_times(v)); }

  /// Of the features with the last column.
  [[nodiscard]] Short correlations() {
    Short sums(p_);
    for (Index j = 0; j < p_; ++j) sums[j] = column(j).dot(column(p_));
    return sums;
  }

  /// Centres them, and returns their mean.
  double set_residuals(const Short& w, double intercept) {
    VectorMap residuals = column(p_);
    for (Index i = 0; i < n_; ++i) {
      DoubleDouble sum{y_[i], 0};
      sum.add(-intercept);
      for (Index j = 0; j < p_; ++j) sum.add_product(-w[j], {X_[j * n_ + i], 0});
      residuals[i] = sum.rounded();
    }
    const double mean = has_intercept_ ? residuals.sum() / static_cast<double>(n_) : 0.0;
    residuals.array() -= mean;
    return mean;
  }

  const double* y_;
  double l2_;
  bool has_intercept_;
  Index n_;
  Index p_;
  Short means_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor, most_features, most_features> L_;
  std::array<double, most_entries> X_;  // column after column
  std::array<double, most_entries> centred_;
};

RIDGELINE_INLINE bool is_small_fit(Index rows, Index cols, const ElasticNetPenalty& penalty, const Auto& settings,
                                   const FitOptions& options) {
  const bool is_small = cols > 0 && cols <= SmallLeastSquares::most_features && rows > cols &&
                        rows * (cols + 1) <= SmallLeastSquares::most_entries;
  const bool is_ridge = (penalty.l1_ratio == 0 || penalty.lambda == 0) &&
                        penalty.penalty_factors.size() + penalty.lower.size() + penalty.upper.size() == 0;
  const bool is_plain = options.weights.size() + options.offset.size() == 0 && options.start.empty() &&
                        options.threads >= 0 && !options.on_iteration && !options.on_progress &&
                        !Heartbeat::is_heard() && settings.max_iterations > 2;
  return is_small && is_ridge && is_plain;
}

RIDGELINE_INLINE std::optional<Solution> solve_small_fit(const DenseView& X, const Matrix& y, double lambda,
                                                         bool stretches, double sum_factor, bool fit_intercept,
                                                         const Auto& settings) {
  const double rows = sum_factor > 0 ? 1.0 : static_cast<double>(X.rows());
  SmallLeastSquares problem(X, y.data(), rows * lambda, fit_intercept);
  if (stretches && problem.has_narrow_column()) return std::nullopt;
  auto solution = problem.solve(settings.tolerance);
  if (solution) solution->report.objective *= (sum_factor > 0 ? sum_factor : 1 / rows) / 2;
  return solution;
}

}  // namespace ridgeline::detail
