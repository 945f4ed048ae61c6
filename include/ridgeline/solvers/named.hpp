#pragma once

#include <ridgeline/solvers/model_objective.hpp>

namespace ridgeline::detail {

/// Runs an optimizer that the user named, from `start` or from zero. The objective that it reports is
/// `unit` times the mean form.
template <class Method>
Solution solve_named(const Design& design, const RowLoss& loss, const PenaltyWeights& penalty, const Method& optimizer,
                     const Matrix& start, const IterationCallback& on_iteration, double unit = 1) {
  if (needs_smooth_loss<Method> && !loss.traits().is_smooth) {
    reject("this loss has a kink, so it needs Auto or a stochastic optimizer");
  }
  Risk risk(design, loss, penalty);
  const NullFit null(risk);
  ModelObjective objective(risk, null, penalty);
  Vector x0 = zeros(risk.size());
  if (start.size() > 0) x0 = to_vector(design.from_user(start));
  if (penalty.custom != nullptr) {  // a constraint may exclude the start
    Vector allowed = x0;
    objective.prox(allowed, filled(x0.size(), epsilon * epsilon));
    if (std::isfinite(sum_of(allowed))) x0 = std::move(allowed);
  }
  IterationCallback in_user_units;
  if (on_iteration) {
    in_user_units = [&](Progress progress) {
      progress.objective *= unit;
      return on_iteration(progress);
    };
  }
  Minimum result = optimizer.minimize(objective, std::move(x0), in_user_units);
  result.report.objective *= unit;
  return {to_matrix(result.x, design.cols()), std::move(result.report), unit * null.size.value};
}

}  // namespace ridgeline::detail
