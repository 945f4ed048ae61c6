#pragma once

#include <ridgeline/general/path.hpp>
#include <ridgeline/regression/elastic_net.hpp>

namespace ridgeline {

/// The settings of `lasso_path`.
template <Optimizer Method = Auto>
struct PathOptions {
  static_assert(!detail::is_smooth_only<Method>, "an L1 penalty is not smooth: use Auto or ProximalGradient");

  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  /// The last lambda over the first.
  double min_ratio = 1e-3;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
  /// Below 1, the path is the elastic net's.
  double l1_ratio = 1;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  Method optimizer{};
};

namespace detail {

/// The path of the `ElasticNet` with these settings, which are `PathOptions` or those of `ElasticNetCV`.
template <class Settings>
auto elastic_net_path(const Settings& settings) {
  check_positive("l1_ratio", settings.l1_ratio);
  const ElasticNet<decltype(settings.optimizer)> net{.l1_ratio = settings.l1_ratio,
                                                     .fit_intercept = settings.fit_intercept,
                                                     .penalty_factors = settings.penalty_factors,
                                                     .optimizer = settings.optimizer};
  return path_of(Access::statement(net), settings);
}

}  // namespace detail

/// The lasso at `count` values of lambda, evenly spaced in the logarithm and falling from the least one
/// that zeroes every penalized coefficient. Each fit starts from the last, and has its own report.
///
///     auto path = ridgeline::lasso_path(X, y, {.count = 50});
///     path.lambdas()[10]; path.model(10).coef();
template <DesignMatrix Data, Targets Y, Optimizer Method = Auto>
[[nodiscard]] ModelPath<LinearRegressor<detail::ScalarOf<Data>>> lasso_path(const Data& X, const Y& y,
                                                                            const PathOptions<Method>& path = {},
                                                                            const FitOptions& options = {}) {
  return detail::fit_path_to<1>(detail::elastic_net_path(path), X, y, options);
}

/// The same for rows that are not all in memory. It reads them once, and keeps a p x p matrix.
template <Optimizer Method = Auto>
[[nodiscard]] auto lasso_path(const RowSource auto& rows, const PathOptions<Method>& path = {},
                              const FitOptions& options = {}) {
  return fit_source(detail::elastic_net_path(path), rows, options);
}

}  // namespace ridgeline
