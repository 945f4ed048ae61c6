#pragma once

#include <ridgeline/engine/linalg/falling_root.hpp>
#include <ridgeline/engine/path.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/statement.hpp>

namespace ridgeline::detail {

/// Gives the problem the loss at a first guess of the scale, and returns that.
inline double guess_scale(Problem& problem, const OpenScale& scale) {
  if (problem.outputs() > 1)
    reject("each column of y would need its own ", at_setting(scale.rule.name), ": give one, or fit them one by one");
  const Matrix& targets = *problem.targets;
  const Vector less_offsets = targets.cols() > 1 ? Vector(targets.col(0) - targets.col(1)) : Vector(targets.col(0));
  const double guess = scale.rule.first(less_offsets, problem.design().weights());
  problem.loss = scale.loss_at(guess);
  return guess;
}

RIDGELINE_INLINE double estimate_scale(Problem& problem, const OpenScale& scale) {
  constexpr double widest = 1e6;  // times the last guess. Where most rows can be fitted exactly, a scale falls forever.
  const double guess = guess_scale(problem, scale);
  Problem own = problem.with_own_rows();
  const Vector targets = own.targets->col(0);
  Matrix last;
  const auto change = [&](double log_scale) {
    if (last.size() > 0 && Heartbeat::is_refused()) return 0.0;
    // A user's penalty needs rows that no fit has standardized.
    if (own.penalty.custom != nullptr) own = problem.with_own_rows();
    own.loss = scale.loss_at(std::exp(log_scale));
    last = solve(own, Auto{.tolerance = 1e-10}, last, {}).parameters;
    Vector scores = own.scores_at(last);
    if (own.targets->cols() > 1) scores += own.targets->col(1);
    return std::log(scale.rule.next(scores, targets, own.design().weights(), std::exp(log_scale))) - log_scale;
  };
  const double start = std::log(guess) + change(std::log(guess));
  const double found = std::exp(falling_root(change, start, start - std::log(widest), start + std::log(widest), 1e-8));
  problem.loss = scale.loss_at(found);
  return found;
}

RIDGELINE_INLINE double estimate_scale_for_path(Problem& problem, const OpenScale& scale) {
  guess_scale(problem, scale);
  const ProblemShape shape = size_of(*problem.rows, 1);
  const bool needs_penalty = shape.rows < 5 * shape.features;
  Problem one_fit = problem.with_penalty_times(needs_penalty ? lambdas_of({1, 1, {}}, problem, false)[0] / 3 : 0.0);
  const double found = estimate_scale(one_fit, scale);
  problem.loss = one_fit.loss;
  return found;
}

}  // namespace ridgeline::detail
