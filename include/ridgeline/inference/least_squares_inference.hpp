#pragma once

#include <ridgeline/engine/inference_request.hpp>
#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/regression/least_squares.hpp>

namespace ridgeline {

/// What `LeastSquaresInference::fit` returns.
class LeastSquaresSummary : public CoefficientTable {
 public:
  [[nodiscard]] IntervalRegressor model() const { return model_; }
  /// The observations less the number of terms and of absorbed effects.
  [[nodiscard]] double residual_freedom() const { return residual_freedom_; }
  /// The estimate of the noise's standard deviation.
  [[nodiscard]] double residual_deviation() const { return std::sqrt(model_.noise()); }
  /// Without an intercept, these measure from zero and not from the mean. They are NaN for a constant y.
  [[nodiscard]] double r_squared() const { return 1 - residual_ / total_; }
  [[nodiscard]] double adjusted_r_squared() const {
    return 1 - (1 - r_squared()) * total_freedom_ / residual_freedom();
  }
  /// The classical test that all slopes are zero. Under robust errors, the summary prints Wald's in its place.
  [[nodiscard]] double f_statistic() const { return f_; }
  [[nodiscard]] double f_p_value() const;
  /// The share that the terms explain of what absorbed effects leave. Without such effects it is `r_squared()`.
  [[nodiscard]] double within_r_squared() const { return 1 - residual_ / within_; }

  friend std::ostream& operator<<(std::ostream& out, const LeastSquaresSummary& s);

 private:
  friend struct LeastSquaresInference;

  explicit LeastSquaresSummary(detail::TableParts table) : CoefficientTable(std::move(table)) {}

  static LeastSquaresSummary of(const detail::InferenceRequest& request, const FitOptions& options);

  [[nodiscard]] double slopes() const { return static_cast<double>(parts().estimates.mean().size() - 1); }

  /// Of all slopes, under the errors that were asked for.
  [[nodiscard]] JointTest printed_test() const;

  IntervalRegressor model_;
  double residual_ = 0;  // weighted sums of squares
  double total_ = 0;
  double within_ = 0;
  bool absorbs_ = false;
  bool has_intercept_ = true;
  bool is_robust_ = false;
  double residual_freedom_ = 0;
  double total_freedom_ = 0;
  double f_ = 0;
};

/// Least squares with standard errors, tests and intervals. A column that the others explain is left out.
///
///     std::cout << ridgeline::LeastSquaresInference{.names = {"age", "dose"}}.fit(X, y);
struct LeastSquaresInference {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for x0, x1, ...
  Names names{};
  bool fit_intercept = true;
  /// Left out, they are `clustered` if the fit is given groups, and else `classical`.
  FromData<StandardErrors> errors = detail::left_out(StandardErrors::classical);
  /// Of `newey_west`. Left out, they are 4 (n / 100)^(2/9), rounded down.
  FromData<Eigen::Index> lags = detail::left_out<Eigen::Index>(0);
  /// The positions of a `MixedMatrix`'s categoricals to treat as fixed effects. They are fitted, but get no terms, and
  /// nor does the intercept.
  std::vector<Eigen::Index> absorb{};
  FromData<Weighting> weighting = detail::left_out(Weighting::precision);
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] LeastSquaresSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const auto statement = Access::statement(LeastSquares<>{.fit_intercept = fit_intercept, .optimizer = exact_fit});
    return LeastSquaresSummary::of(
        InferenceRequest::of(statement, X, checked_response(statement, X, y), *this, options), options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/least_squares_inference.ipp>
#endif
