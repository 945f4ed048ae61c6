#pragma once

#include <ridgeline/regression/elastic_net.hpp>
#include <ridgeline/regression/lasso_path.hpp>
#include <ridgeline/selection/fold_grams.hpp>

namespace ridgeline {

/// `ElasticNet` at the lambda of least cross-validated squared error, among those of `lasso_path` on all rows.
template <Optimizer Method = Auto>
struct ElasticNetCV {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  double min_ratio = 1e-3;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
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
    check_grid(*this);
    check_not_empty(X.rows(), X.cols());
    const Vector targets = single_target(y, X.rows());
    const Vector weights = checked_weights(options.weights, X.rows());
    check_positive("l1_ratio", l1_ratio);
    const PenaltyWeights unit =
        penalty_weights({.lambda = 1, .l1_ratio = l1_ratio, .penalty_factors = penalty_factors}, X.cols());
    const Splits splits = splits_for(folds, targets, false);
    check_rows("the list of folds", splits.rows(), X.rows());
    auto design = make_design(X, weights, fit_intercept);
    design.standardize(zeros(X.cols()));
    const auto first = [&] {
      return LassoSolver(design, to_matrix(targets, X.rows()), 0, {unit.l1, zeros(X.cols())}, {}).start_path();
    };
    const PathOptions<Method> path{.lambdas = lambdas.empty() ? geometric_grid(first(), min_ratio, count) : lambdas,
                                   .l1_ratio = l1_ratio,
                                   .fit_intercept = fit_intercept,
                                   .penalty_factors = penalty_factors,
                                   .optimizer = optimizer};
    FitOptions refit = options;
    std::optional<ErrorCurve> curve;
    if (std::same_as<Method, Auto> && FoldGrams<>::suits(design, splits)) {
      FoldGrams grams(design, targets, splits, unit);
      curve = grams.curve(path.lambdas);
      if (curve && refit.start.empty()) refit.start = grams.start(chosen_place(*curve, one_standard_error));
    }
    const auto errors_of = [&](const Split& split, const FitOptions& training) {
      const auto models = lasso_path(X, targets, path, training);
      return squared_errors(X, targets, weights, split.test, models.size(), [&](Index l) { return models.model(l); });
    };
    if (!curve) curve = validate_path(path.lambdas, splits, weights, options, errors_of);
    const double lambda = path.lambdas[chosen_place(*curve, one_standard_error)];
    const ElasticNet<Method> chosen{.lambda = lambda,
                                    .l1_ratio = l1_ratio,
                                    .fit_intercept = fit_intercept,
                                    .penalty_factors = penalty_factors,
                                    .optimizer = optimizer};
    return {chosen.fit(X, targets, refit), lambda, std::move(*curve)};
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
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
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
                                       .lambdas = lambdas,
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
