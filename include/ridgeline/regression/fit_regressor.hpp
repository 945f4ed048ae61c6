#pragma once

#include <ridgeline/linalg/dense_design.hpp>
#include <ridgeline/linalg/sparse_design.hpp>
#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/solvers/tracker.hpp>

namespace ridgeline::detail {

template <DesignMatrix Data, Targets Y>
using RegressorOf = LinearRegressor<ScalarOf<Data>, outputs_of<Y>>;

template <class Model>
Model make_regressor(Solution solution, Link link = Link::none) {
  using Coef = typename Model::Coef;
  using Scalar = typename Coef::Scalar;
  const Matrix& W = solution.parameters;
  const Index p = W.rows() - 1;
  Coef coef(p, W.cols());
  Eigen::Vector<Scalar, Eigen::Dynamic> intercept(W.cols());
  split_parameters(W, coef, intercept);
  if constexpr (Coef::ColsAtCompileTime == 1) {
    return {std::move(coef), intercept[0], link, std::move(solution.report)};
  } else {
    return {std::move(coef), std::move(intercept), link, std::move(solution.report)};
  }
}

/// What every linear regressor's `fit` does: validate once, wrap X in a design, `solve(design, Y)`, and
/// return a model.
template <DesignMatrix Data, Targets Y>
RegressorOf<Data, Y> fit_regressor(const Data& X, const Y& y, bool fit_intercept, const FitOptions& options,
                                   FunctionRef<Solution(Design&, const Matrix&)> solve, Link link = Link::none) {
  const ThreadLimit threads(options.threads);
  check_not_empty(X.rows(), X.cols());
  const Matrix targets = checked_targets(y, X.rows());
  auto design = make_design(X, options.weights, fit_intercept);
  Solution solution = solve(design, targets);
  warn_if_unfinished(solution.report, options.warn);
  return make_regressor<RegressorOf<Data, Y>>(std::move(solution), link);
}

}  // namespace ridgeline::detail
