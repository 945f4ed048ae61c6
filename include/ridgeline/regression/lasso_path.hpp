#pragma once

#include <cmath>
#include <ridgeline/core/grid.hpp>
#include <ridgeline/models/regression_path.hpp>
#include <ridgeline/regression/fit_regressor.hpp>
#include <ridgeline/solvers/screened_path.hpp>
#include <ridgeline/solvers/solve.hpp>
#include <vector>

namespace ridgeline {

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

/// The lasso at `count` values of lambda, evenly spaced in the logarithm and falling from the least one
/// that zeroes every penalized coefficient. Each fit starts from the last, and has its own report.
///
///     auto path = ridgeline::lasso_path(X, y, {.count = 50});
///     path.lambdas()[10]; path.model(10).coef();
template <DesignMatrix Data, Targets Y, Optimizer Method = Auto>
[[nodiscard]] RegressionPath<detail::ScalarOf<Data>> lasso_path(const Data& X, const Y& y,
                                                                const PathOptions<Method>& path = {},
                                                                const FitOptions& options = {}) {
  using namespace detail;
  check_grid(path);
  check_positive("l1_ratio", path.l1_ratio);
  const ThreadLimit threads(options.threads);
  check_not_empty(X.rows(), X.cols());
  const Matrix targets = checked_targets(y, X.rows());
  if (targets.cols() != 1) reject("a path needs one output, but y has ", targets.cols(), " columns");
  const PenaltyWeights unit =
      penalty_weights({.lambda = 1, .l1_ratio = path.l1_ratio, .penalty_factors = path.penalty_factors}, X.cols());
  check_no_start(options, "a path");

  auto design = make_design(X, options.weights, path.fit_intercept);
  design.standardize(zeros(X.cols()));
  LassoSolver solver(design, targets, 0, {unit.l1, zeros(X.cols())}, {});
  const std::vector<double> lambdas =
      path.lambdas.empty() ? geometric_grid(solver.start_path(), path.min_ratio, path.count) : path.lambdas;

  const auto follow = [&](FunctionRef<Solution(const PenaltyWeights&)> solve) {
    return Access::make<RegressionPath<ScalarOf<Data>>>(lambdas, [&](Index i) {
      Solution solution = solve({product(lambdas[i], unit.l1), product(lambdas[i], unit.l2)});
      warn_if_unfinished(solution.report, options.warn);
      return make_regressor<LinearRegressor<ScalarOf<Data>>>(std::move(solution));
    });
  };
  if constexpr (std::same_as<Method, Auto>) {
    if (is_very_wide(design)) {
      ScreenedPath<Sparse<Data>> screened(design, targets, unit, lambdas);
      return follow([&](const PenaltyWeights&) { return screened.next(path.optimizer, options.on_iteration); });
    }
    return follow(
        [&](const PenaltyWeights& penalty) { return solver.solve(penalty, path.optimizer, options.on_iteration); });
  } else {
    Matrix start;
    const auto raw = make_design(X, options.weights, path.fit_intercept);
    const BoundLoss loss(SquaredLoss{}, raw.weights(), gather(column(targets, 0), raw.kept_rows()));
    return follow([&](const PenaltyWeights& penalty) {
      Solution solution = solve_named(raw, loss, penalty, path.optimizer, start, options.on_iteration);
      verify(design, loss, penalty, solution);
      start = solution.parameters;
      return solution;
    });
  }
}

/// The same for rows that are not all in memory. It reads them once, and keeps a p x p matrix.
template <Optimizer Method = Auto>
[[nodiscard]] auto lasso_path(const RowSource auto& rows, const PathOptions<Method>& path = {},
                              const FitOptions& options = {}) {
  return fit_source(path, rows, options);
}

}  // namespace ridgeline
