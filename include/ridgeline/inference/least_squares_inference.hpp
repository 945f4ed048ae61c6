#pragma once

#include <ridgeline/inference/coefficient_table.hpp>
#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/regression/least_squares.hpp>
#include <ridgeline/solvers/posterior.hpp>

namespace ridgeline {

/// `classical` takes all rows to have one noise. The others are White's sandwich: as it is, times n / (n - k), and with
/// each squared residual divided by 1 - its leverage, or by the square of that.
enum class StandardErrors { classical, hc0, hc1, hc2, hc3 };

/// What a weight s says of a row: that it was seen s times, or that its noise has variance sigma^2 / s.
enum class Weighting { frequency, precision };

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
  /// The classical test that all slopes are zero.
  [[nodiscard]] double f_statistic() const { return std::max(total_ - residual_, 0.0) / slopes() / model_.noise(); }
  template <detail::OnDemand = {}>
  [[nodiscard]] double f_p_value() const {
    return detail::f_tail(f_statistic(), slopes(), residual_freedom());
  }
  /// How much each row's fitted value follows its target. They sum to the number of terms.
  [[nodiscard]] Eigen::VectorXd leverage() const { return leverage_; }

  template <std::same_as<LeastSquaresSummary> Summary>
  friend std::ostream& operator<<(std::ostream& out, const Summary& s) {
    using detail::padded;
    return out << static_cast<const CoefficientTable&>(s) << "\nResidual standard deviation "
               << padded(s.residual_deviation(), 4) << " on " << padded(s.residual_freedom(), 12)
               << " degrees of freedom\nR^2 " << padded(s.r_squared(), 4) << ", adjusted "
               << padded(s.adjusted_r_squared(), 4) << "; F " << padded(s.f_statistic(), 4) << ", p-value "
               << padded(s.f_p_value(), 3) << '\n';
  }

 private:
  friend struct LeastSquaresInference;

  explicit LeastSquaresSummary(CoefficientTable table) : CoefficientTable(std::move(table)) {}

  [[nodiscard]] double slopes() const { return static_cast<double>(model_.coef().size()); }

  IntervalRegressor model_;
  double residual_ = 0;  // weighted sums of squares
  double total_ = 0;
  Eigen::VectorXd leverage_;
};

/// Least squares with standard errors, tests and intervals. Columns that are constant or dependent are rejected by
/// name.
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
    const detail::ThreadLimit threads(options.threads);
    auto design = detail::make_design(X, options.weights, fit_intercept);
    const detail::Matrix targets = detail::checked_targets(y, X.rows());
    if (targets.cols() != 1) detail::reject("inference needs one output, but y has ", targets.cols(), " columns");
    return infer<detail::Sparse<Data>>(design, targets, options);
  }

 private:
  template <bool sparse>
  [[nodiscard]] LeastSquaresSummary infer(detail::Design& design, const Eigen::MatrixXd& y,
                                          const FitOptions& options) const {
    using namespace detail;
    constexpr double cholesky_error = 1e-4;  // leaves it the problems where it keeps 12 digits
    const Names features = input_names(names, design.features());
    const auto terms = static_cast<double>(design.features() + (fit_intercept ? 1 : 0));
    const double count = weighting == Weighting::frequency ? design.total_weight() : static_cast<double>(design.rows());
    if (!(count > terms) || static_cast<double>(design.rows()) < terms) {
      reject("standard errors of ", terms, " terms need more observations, but there are ",
             std::min(count, static_cast<double>(design.rows())),
             static_cast<double>(design.rows()) > count ? ": weights count rows, unless weighting is precision" : "");
    }
    Solution solution = solve_squares<sparse>(design, y, 0, {.tolerance = 1e-12}, options);
    const Vector s = product(design.total_weight(), design.weights());
    Matrix T = inverse_hessian_root(design, s, 0, cholesky_error);
    check_identified(features, design.spread(), T, solution.report.rank == design.features());
    warn_if_unfinished(solution.report, options.warn);
    const Vector leverage = product(s, mapped_squares(design, T));
    const double residual = solution.report.objective;
    if (errors == StandardErrors::classical) {
      multiply(T, std::sqrt(residual / (count - terms)));
    } else {
      Vector spread = plus(gather(y, design.kept_rows()), -1, design.times(design.from_user(solution.parameters)));
      for (Index i = 0; i < s.size(); ++i)
        spread[i] *= std::sqrt(inflation(s[i], leverage[i], count / (count - terms), design.kept_rows()[i]));
      T = sandwich_root(design, T, spread);
    }
    LinearPosterior estimates(to_vector(solution.parameters), design.to_user(T));
    LeastSquaresSummary summary(
        Access::make<CoefficientTable>(estimates, features, fit_intercept, count - terms, level));
    const ScaledTarget target(design, y, 0);
    summary.residual_ = residual;
    summary.total_ = 2 * design.total_weight() * target.null_value / target.unit / target.unit;
    summary.leverage_ = zeros(y.rows());
    for (Index i = 0; i < s.size(); ++i) summary.leverage_[design.kept_rows()[i]] = leverage[i];
    summary.model_ = {make_regressor<LinearRegressor<double>>(std::move(solution)), std::move(estimates),
                      residual / (count - terms), count - terms};
    return summary;
  }

  /// The factor on a row's squared residual in the sandwich. Each copy of a repeated row has its share of the leverage.
  [[nodiscard]] double inflation(double weight, double leverage, double small_sample, Eigen::Index row) const {
    const bool repeats = weighting == Weighting::frequency;
    const double factor = repeats ? weight : weight * weight;
    if (errors == StandardErrors::hc0 || errors == StandardErrors::hc1)
      return errors == StandardErrors::hc0 ? factor : factor * small_sample;
    const double rest = 1 - (repeats ? leverage / weight : leverage);
    if (!(rest > 1e-10))
      detail::reject("row ", row, " has a leverage of 1, which leaves hc2 and hc3 undefined: use hc1");
    return errors == StandardErrors::hc2 ? factor / rest : factor / (rest * rest);
  }

  /// A root of T T' (sum_i spread_i^2 z_i z_i') T T'. The middle is summed after T has made it well conditioned.
  template <detail::OnDemand = {}>
  static Eigen::MatrixXd sandwich_root(const detail::Design& design, const Eigen::MatrixXd& T,
                                       const Eigen::VectorXd& spread) {
    using namespace detail;
    const Matrix middle = triangular_root(design.rows(), T.cols(), [&](Range rows, Matrix& block) {
      design.copy_rows(rows, design.all_features(), block);
      block = products(columns_in(T), columns_in(block));
      for (Index i = 0; i < rows.size; ++i) multiply(column(block, i), spread[rows.first + i]);
    });
    return products(rows_in(T), columns_in(middle));
  }
};

}  // namespace ridgeline
