#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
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
  [[nodiscard]] double f_p_value() const { return detail::f_tail(f_statistic(), slopes(), residual_freedom()); }
  /// How much each row's fitted value follows its target. They sum to the number of terms. It throws if effects were
  /// absorbed.
  [[nodiscard]] Eigen::VectorXd leverage() const {
    if (leverage_.size() == 0) detail::reject("absorbed effects leave the leverages unknown");
    return leverage_;
  }

  template <std::same_as<LeastSquaresSummary> Summary>
  friend std::ostream& operator<<(std::ostream& out, const Summary& s) {
    using detail::padded;
    const auto [f, p] = s.printed_test();
    return out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
               << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12)
               << " degrees of freedom\n"
               << (s.has_intercept_ ? "R^2 " : "Uncentred R^2 ") << padded(s.r_squared(), 4) << ", adjusted "
               << padded(s.adjusted_r_squared(), 4) << (s.is_robust_ ? "; robust Wald F " : "; F ") << padded(f, 4)
               << ", p-value " << detail::padded_p(p) << '\n';
  }

 private:
  friend struct LeastSquaresInference;

  explicit LeastSquaresSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  [[nodiscard]] const LinearPosterior& estimates() const { return estimates_; }
  [[nodiscard]] double slopes() const { return static_cast<double>(estimates_.mean().size() - 1); }

  /// The statistic and its p-value.
  [[nodiscard]] std::pair<double, double> printed_test() const {
    const double f = is_robust_ ? detail::wald_statistic(estimates_) : f_;
    return {f, detail::f_tail(f, slopes(), freedom_)};
  }

  IntervalRegressor model_;
  double residual_ = 0;  // weighted sums of squares
  double total_ = 0;
  bool has_intercept_ = true;
  bool is_robust_ = false;
  double residual_freedom_ = 0;
  double total_freedom_ = 0;
  double f_ = 0;
  Eigen::VectorXd leverage_;
};

/// Least squares with standard errors, tests and intervals. It rejects constant or dependent columns by name.
///
///     std::cout << ridgeline::LeastSquaresInference{.names = {"age", "dose"}}.fit(X, y);
struct LeastSquaresInference {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for x0, x1, ...
  Names names{};
  bool fit_intercept = true;
  StandardErrors errors = StandardErrors::classical;
  /// The positions of a `MixedMatrix`'s categoricals to treat as fixed effects. They are fitted, but get no terms, and
  /// nor does the intercept.
  std::vector<Eigen::Index> absorb{};
  Weighting weighting = Weighting::frequency;
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] LeastSquaresSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    Estimation fit(Access::statement(LeastSquares<>{.fit_intercept = fit_intercept, .optimizer = exact_fit}), X, y,
                   options, {names, errors, absorb, weighting, level}, true);
    const Solution& solution = fit.solution();
    const auto wald = fit.wald(fit.observed_rows());
    const double noise = solution.report.objective / fit.residual_freedom();
    LeastSquaresSummary summary(fit.table(fit.estimates(wald, noise), fit.test_freedom()));
    summary.residual_ = solution.report.objective;
    summary.total_ = solution.null_value;
    summary.has_intercept_ = fit_intercept;
    summary.is_robust_ = errors != StandardErrors::classical;
    summary.residual_freedom_ = fit.residual_freedom();
    summary.total_freedom_ = fit.observations() - (fit_intercept ? 1 : 0);
    summary.model_ = {fit.template model<double>(), fit.absorbs() ? LinearPosterior() : summary.estimates(), noise,
                      fit.test_freedom()};
    if (fit.absorbs()) {
      summary.f_ = wald_statistic(wald.classical(1)) / noise;
    } else {
      summary.f_ = std::max(summary.total_ - summary.residual_, 0.0) / summary.slopes() / noise;
      const Vector leverage = wald.leverages();
      summary.leverage_.setZero(X.rows());
      for (Index i = 0; i < leverage.size(); ++i)
        summary.leverage_[fit.problem().design().kept_rows()[i]] = leverage[i];
    }
    return summary;
  }
};

}  // namespace ridgeline
