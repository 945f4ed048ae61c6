#pragma once

#include <ridgeline/selection/fit_cross_validated.hpp>
#include <ridgeline/selection/fit_path.hpp>

namespace ridgeline {

/// Any linear estimator with a penalty, at the lambda of least cross-validated error among those of `fit_path`. The
/// default grid goes on, at the same spacing, while the error could still fall.
///
///     ridgeline::LinearEstimator claims{.loss = ridgeline::PoissonLoss{}, .penalty = {.l1_ratio = 1}};
///     auto model = ridgeline::PathCV{.estimator = claims}.fit(X, counts, {.offset = log_years});
///     model.lambda(); model.curve().errors;
template <class Estimator>
struct PathCV {
  [[no_unique_address]] detail::ByName by_name{};
  /// Its own lambda is not used.
  Estimator estimator{};
  int count = 100;
  double min_ratio = 1e-3;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
  Folds folds = 5;
  /// Empty for the estimator's own mean loss. Where more of a metric is better, the curve holds 1 less it.
  std::optional<Metric> metric{};
  /// For precision, recall and F1; see `score`.
  PositiveClass positive{};
  /// Whether to take the largest lambda within one standard error of the best.
  bool one_standard_error = false;

  /// Returns a `CrossValidated` `LinearRegressor` or `LinearClassifier`.
  template <DesignMatrix Data, class Y>
  [[nodiscard]] auto fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_has_path<Estimator>();
    const PathGrid grid{.count = count, .min_ratio = min_ratio, .lambdas = lambdas};
    return Access::with_statement(estimator, [&](const auto& statement) {
      const auto path = path_of(statement, grid);
      const auto candidates = [&](const Problem& problem) { return path.lambdas(problem); };
      const LambdaSearch search{.lambdas = candidates,
                                .may_extend = has_default_grid(grid),
                                .folds = &folds,
                                .one_standard_error = one_standard_error,
                                .metric = metric,
                                .positive = positive};
      return fit_cross_validated<outputs_of<Y>>(path.statement, X, y, search, options);
    });
  }
};

}  // namespace ridgeline
