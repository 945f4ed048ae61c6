#pragma once

#include <ridgeline/core/heartbeat.hpp>
#include <ridgeline/general/statement.hpp>
#include <ridgeline/solvers/problem/relative_error.hpp>
#include <ridgeline/solvers/problem/solution.hpp>

namespace ridgeline::detail {

/// Least squares with an even L2 penalty on so few numbers that stating a `Problem` would take most of the time. It is
/// `solve_by_factorization` on the stack: Cholesky, and a step of refinement from residuals in doubled precision, which
/// also proves the result. It declines whatever is not plainly well conditioned, and that includes all bad input.
template <DesignMatrix Data>
class SmallLeastSquares {
 public:
  static constexpr Index most_features = 12;
  static constexpr Index most_entries = 2048;  // of X and y; 16 kB

  /// `X` must outlive this object, and fit within those limits. `l2` is the multiple of |w|^2 beside the summed
  /// squares.
  SmallLeastSquares(const Data& X, const double* y, double l2, bool has_intercept)
      : X_(X), y_(y), l2_(l2), has_intercept_(has_intercept), n_(X.rows()), p_(X.cols()), means_(p_ + 1), L_(p_, p_) {}

  /// The objective is the sum of squares plus the penalty.
  [[nodiscard]] std::optional<Solution> solve(double tolerance) {
    if (!centre() || !factor()) return std::nullopt;
    const double null_value = column(p_).squaredNorm();
    Short w = inverse_times(correlations());
    const double intercept = means_[p_] - means_.head(p_).dot(w);
    const double shift = set_residuals(w, intercept);
    const Short pull = correlations() - l2_ * w;
    const Short step = inverse_times(pull);
    for (Index j = 0; j < p_; ++j) column(p_) -= step[j] * column(j);
    w += step;
    const double value = column(p_).squaredNorm() + l2_ * w.squaredNorm();
    const double error = relative_error(2 * pull.dot(step), value, null_value);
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
      if (j < p_) z = X_.matrix().col(j).template cast<double>();
      if (j == p_) z = ConstVectorMap(y_, n_);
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
      for (Index j = 0; j < p_; ++j) sum.add_product(-w[j], {static_cast<double>(X_(i, j)), 0});
      residuals[i] = sum.rounded();
    }
    const double mean = has_intercept_ ? residuals.sum() / static_cast<double>(n_) : 0.0;
    residuals.array() -= mean;
    return mean;
  }

  const Data& X_;
  const double* y_;
  double l2_;
  bool has_intercept_;
  Index n_;
  Index p_;
  Short means_;
  Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::ColMajor, most_features, most_features> L_;
  std::array<double, most_entries> centred_;
};

/// The solution of a statement's problem, if it is of that kind. Anything that the call asks beyond a plain fit takes
/// the general way.
template <class Stated, DesignMatrix Data, class Y>
std::optional<Solution> solve_if_small([[maybe_unused]] const Stated& statement, [[maybe_unused]] const Data& X,
                                       [[maybe_unused]] const Y& y, [[maybe_unused]] const FitOptions& options) {
  if constexpr (Stated::loss_properties.is_quadratic && Stated::is_auto &&
                Stated::penalty_kind <= PenaltyKind::elastic_net && Dense<Data> && outputs_of<Y> == 1) {
    // An expression is evaluated once, and then gives the bits that its matrix does.
    using View = std::conditional_t<Stored<Data>, std::remove_cvref_t<decltype(readable(X))>, Matrix>;
    using Small = SmallLeastSquares<View>;
    const ElasticNetPenalty& penalty = statement.penalty;
    const Index n = X.rows();
    const bool is_small = X.cols() > 0 && X.cols() <= Small::most_features && n > X.cols() &&
                          n * (X.cols() + 1) <= Small::most_entries && static_cast<Index>(y.size()) == n;
    const bool is_ridge = (penalty.l1_ratio == 0 || penalty.lambda == 0) &&
                          penalty.penalty_factors.size() + penalty.lower.size() + penalty.upper.size() == 0;
    const bool is_plain = options.weights.size() + options.offset.size() == 0 && options.start.empty() &&
                          options.threads >= 0 && !options.on_iteration && !options.on_progress &&
                          !Heartbeat::is_heard() && statement.optimizer.max_iterations > 2;
    if (!is_small || !is_ridge || !is_plain) return std::nullopt;
    statement.check();
    const Matrix targets = checked_targets(y, n);
    const double rows = statement.sum_factor > 0 ? 1.0 : static_cast<double>(n);
    const auto& view = [&]() -> decltype(auto) {
      if constexpr (Stored<Data>)
        return readable(X);
      else
        return Matrix(X.template cast<double>());
    }();
    auto solution = Small(view, targets.data(), rows * penalty.lambda, statement.fit_intercept)
                        .solve(statement.optimizer.tolerance);
    if (solution) solution->report.objective *= (statement.sum_factor > 0 ? statement.sum_factor : 1 / rows) / 2;
    return solution;
  } else {
    return std::nullopt;
  }
}

}  // namespace ridgeline::detail
