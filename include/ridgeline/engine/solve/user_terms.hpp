#pragma once

#include <ridgeline/engine/solution.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>

namespace ridgeline::detail {

/// Methods leave a constant feature at zero, which its bounds may exclude. This moves it to the nearer one, which the
/// intercept makes up for, and returns what that adds to the penalty.
inline double move_within_bounds(const Subproblem& part, Matrix& W) {
  double added = 0;
  for (Index j = 0; j < part.rows.features() && !part.penalty.box.empty(); ++j) {
    for (Index k = 0; k < W.cols(); ++k) {
      const double before = std::exchange(W(j, k), part.penalty.box.clamp(j, W(j, k)));
      if (before == W(j, k)) continue;
      W(part.rows.features(), k) -= part.rows.mean()[j] * (W(j, k) - before);
      if (before == 0) added += part.penalty.l1[j] * std::abs(W(j, k)) + part.penalty.l2[j] * W(j, k) * W(j, k) / 2;
    }
  }
  return added;
}

/// A method's result, which is for the user's features already, as the solution for the user's target.
inline Solution in_user_terms(const Subproblem& part, const Monitor& monitor, Estimate estimate) {
  Matrix& W = estimate.parameters;
  for (Index k = 0; k < std::ssize(part.losses); ++k) part.losses[k].to_user(W, k);
  const double added_penalty = move_within_bounds(part, W);
  // A multiclass loss with `curvature` promises to ignore a shift of all the scores.
  if (part.loss().is_multiclass() && part.loss().properties().allows_newton) centre_classes(W, !part.penalty.is_zero());
  // A loss that ignores the intercept gets the one that gives the average row a score of zero.
  if (const Index p = part.rows.features(); ignores_shift(part.loss().properties().task))
    W(p) = part.loss().first_intercept() - part.rows.mean().dot(W.col(0).head(p));
  Solution solution{std::move(W), monitor.report(), monitor.reported_null_value()};
  solution.report.objective += added_penalty;
  solution.duals.push_back(std::move(estimate.duals));
  if (solution.report.status == Status::separable) solution.separating = monitor.separating;
  if (const CoupledRows* coupled = part.loss().coupled())
    solution.own =
        std::make_shared<const OwnParameters>(coupled->parameters_at(part.design().sparse_scores(solution.parameters)));
  solution.outlier_loss = monitor.reported_outlier_loss();
  return solution;
}

}  // namespace ridgeline::detail
