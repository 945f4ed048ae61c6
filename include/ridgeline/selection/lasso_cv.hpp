#pragma once

#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/lasso_path.hpp>
#include <ridgeline/selection/fit_cross_validated.hpp>

namespace ridgeline {

/// `ElasticNet` at the lambda of least cross-validated squared error, among those of `lasso_path` on all rows. The
/// default grid goes on, at the same spacing, while the error could still fall.
template <Optimizer Method = Auto>
struct ElasticNetCV {
  static_assert(!detail::is_smooth_only<Method>, "an L1 penalty is not smooth: use Auto or ProximalGradient");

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
    const auto path = elastic_net_path(*this);
    const auto candidates = [&](const Problem& problem) { return path.lambdas(problem); };
    const LambdaSearch search{.lambdas = candidates,
                              .may_extend = has_default_grid(*this),
                              .folds = &folds,
                              .one_standard_error = one_standard_error,
                              .times_loss = 2};
    return fit_cross_validated(path.statement, X, y, search, options);
  }
};

/// `Lasso` at the lambda of least cross-validated squared error, as in `ElasticNetCV`.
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
