#pragma once

#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/inference/wald.hpp>
#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/regression/least_squares.hpp>

namespace ridgeline {

/// What `LeastSquaresInference::fit` returns.
class LeastSquaresSummary : public CoefficientTable {
 public:
  [[nodiscard]] IntervalRegressor model() const { return model_; }
  /// The observations less the number of terms.
  [[nodiscard]] double residual_freedom() const { return model_.residual_freedom(); }
  /// The estimate of the noise's standard deviation.
  [[nodiscard]] double residual_deviation() const { return std::sqrt(model_.noise()); }
  /// Without an intercept, these measure from zero and not from the mean. They are NaN for a constant y.
  [[nodiscard]] double r_squared() const { return 1 - residual_ / total_; }
  [[nodiscard]] double adjusted_r_squared() const {
    return 1 - (1 - r_squared()) * (residual_freedom() + slopes()) / residual_freedom();
  }
  /// The classical test that all slopes are zero. Under robust errors, the summary prints Wald's in its place.
  [[nodiscard]] double f_statistic() const { return std::max(total_ - residual_, 0.0) / slopes() / model_.noise(); }
  [[nodiscard]] double f_p_value() const { return detail::f_tail(f_statistic(), slopes(), residual_freedom()); }
  /// How much each row's fitted value follows its target. They sum to the number of terms.
  [[nodiscard]] Eigen::VectorXd leverage() const { return leverage_; }

  template <std::same_as<LeastSquaresSummary> Summary>
  friend std::ostream& operator<<(std::ostream& out, const Summary& s) {
    using detail::padded;
    const double f = s.robust_f_.value_or(s.f_statistic());
    return out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
               << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12)
               << " degrees of freedom\n"
               << (s.has_intercept_ ? "R^2 " : "Uncentred R^2 ") << padded(s.r_squared(), 4) << ", adjusted "
               << padded(s.adjusted_r_squared(), 4) << (s.robust_f_ ? "; robust Wald F " : "; F ") << padded(f, 4)
               << ", p-value " << padded(detail::f_tail(f, s.slopes(), s.residual_freedom()), 3) << '\n';
  }

 private:
  friend struct LeastSquaresInference;

  explicit LeastSquaresSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  [[nodiscard]] double slopes() const { return static_cast<double>(model_.coef().size()); }

  IntervalRegressor model_;
  double residual_ = 0;  // weighted sums of squares
  double total_ = 0;
  bool has_intercept_ = true;
  std::optional<double> robust_f_;  // under robust errors, the test that is printed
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
  Weighting weighting = Weighting::frequency;
  /// Of the intervals.
  double level = 0.95;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] LeastSquaresSummary fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const Fit fit(Access::statement(LeastSquares<>{.fit_intercept = fit_intercept, .optimizer = {.tolerance = 1e-12}}),
                  X, y, options);
    check_one_output(*fit.problem.targets, "inference needs");
    const Design& design = fit.problem.design();
    const Names features = input_names(names, design.features());
    const auto terms = static_cast<double>(design.features() + (fit_intercept ? 1 : 0));
    const double count = weighting == Weighting::frequency ? design.total_weight() : static_cast<double>(design.rows());
    if (!(count > terms) || static_cast<double>(design.rows()) < terms) {
      reject("standard errors of ", terms, " terms need more observations, but there are ",
             std::min(count, static_cast<double>(design.rows())),
             static_cast<double>(design.rows()) > count ? ": weights count rows, unless weighting is precision" : "");
    }
    const Solution solution = fit.solve();
    const Wald<AnySolvers> wald(fit.problem, solution, features);
    warn_if_unfinished(solution.report, options.warn);

    const double freedom = count - terms;
    const double noise = solution.report.objective / freedom;
    const Vector leverage = wald.leverages();
    LinearPosterior estimates = errors == StandardErrors::classical
                                    ? wald.classical(noise)
                                    : wald.sandwich(errors, weighting, leverage, count / freedom);
    LeastSquaresSummary summary(Access::make<CoefficientTable>(estimates, features, fit_intercept, freedom, level));
    summary.residual_ = solution.report.objective;
    summary.total_ = solution.null_value;
    summary.has_intercept_ = fit_intercept;
    if (errors != StandardErrors::classical) summary.robust_f_ = wald_statistic(estimates);
    summary.leverage_ = Vector::Zero(X.rows());
    for (Index i = 0; i < design.rows(); ++i) summary.leverage_[design.kept_rows()[i]] = leverage[i];
    summary.model_ = {make_regressor<LinearRegressor<double>>(solution), std::move(estimates), noise, freedom};
    return summary;
  }
};

}  // namespace ridgeline
