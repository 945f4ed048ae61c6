#pragma once

#include <ridgeline/regression/elastic_net.hpp>
#include <ridgeline/regression/lasso_path.hpp>
#include <ridgeline/selection/error_curve.hpp>

namespace ridgeline {

/// `ElasticNet` at the lambda of least cross-validated squared error, among those of `lasso_path` on all rows.
template <Optimizer Method = Auto>
struct ElasticNetCV {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  double min_ratio = 1e-3;
  double l1_ratio = 0.5;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones.
  Eigen::VectorXd penalty_factors{};
  Folds folds = 5;
  /// Whether to take the largest lambda within one standard error of the best.
  bool one_standard_error = false;
  Method optimizer{};

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] CrossValidated<LinearRegressor<detail::ScalarOf<Data>>> fit(const Data& X, const Y& y,
                                                                            const FitOptions& options = {}) const {
    using namespace detail;
    const ThreadLimit threads(options.threads);
    check_grid(count, min_ratio);
    check_not_empty(X.rows(), X.cols());
    const Vector targets = single_target(y, X.rows());
    const Vector weights = checked_weights(options.weights, X.rows());
    PathOptions<Method> path{.count = 1,
                             .l1_ratio = l1_ratio,
                             .fit_intercept = fit_intercept,
                             .penalty_factors = penalty_factors,
                             .optimizer = optimizer};
    path.lambdas = geometric_grid(lasso_path(X, targets, path, {.weights = weights, .warn = nullptr}).lambdas()[0],
                                  min_ratio, count);
    ErrorCurve curve = validate_path(path.lambdas, folds.splits(targets, false), weights, options,
                                     [&](const Split& split, const FitOptions& training) {
                                       const auto models = lasso_path(X, targets, path, training);
                                       return squared_errors(X, targets, weights, split.test, count,
                                                             [&](Index l) { return models.model(l); });
                                     });
    const double lambda = chosen_lambda(curve, one_standard_error);
    const ElasticNet<Method> chosen{.lambda = lambda,
                                    .l1_ratio = l1_ratio,
                                    .fit_intercept = fit_intercept,
                                    .penalty_factors = penalty_factors,
                                    .optimizer = optimizer};
    return {chosen.fit(X, targets, options), lambda, std::move(curve)};
  }
};

/// The same for `Lasso`.
///
///     auto model = ridgeline::LassoCV{}.fit(X, y);
///     model.lambda(); model.curve().errors;
template <Optimizer Method = Auto>
struct LassoCV {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  double min_ratio = 1e-3;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones.
  Eigen::VectorXd penalty_factors{};
  Folds folds = 5;
  /// Whether to take the largest lambda within one standard error of the best.
  bool one_standard_error = false;
  Method optimizer{};

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] CrossValidated<LinearRegressor<detail::ScalarOf<Data>>> fit(const Data& X, const Y& y,
                                                                            const FitOptions& options = {}) const {
    const ElasticNetCV<Method> general{.count = count,
                                       .min_ratio = min_ratio,
                                       .l1_ratio = 1,
                                       .fit_intercept = fit_intercept,
                                       .penalty_factors = penalty_factors,
                                       .folds = folds,
                                       .one_standard_error = one_standard_error,
                                       .optimizer = optimizer};
    return general.fit(X, y, options);
  }
};

}  // namespace ridgeline
