#pragma once

#include <ridgeline/classification/bayesian_logistic_regression.hpp>
#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE LinearPosterior laplace_posterior(const Problem& problem, const Matrix& mode) {
  problem.rows->standardize(problem.penalty.l2);
  const Vector h = problem.rows->total_weight() * problem.row_loss().curvatures(problem.scores_at(mode));
  double unused = 0;
  return {flat(mode), posterior_root(problem.design(), h, problem.rows->total_weight() * problem.penalty.l2, unused)};
}

}  // namespace ridgeline::detail
