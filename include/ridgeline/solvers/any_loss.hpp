#pragma once

#include <ridgeline/solvers/custom_penalty.hpp>
#include <ridgeline/solvers/each_output.hpp>
#include <ridgeline/solvers/multipliers.hpp>

namespace ridgeline::detail {

/// `solve_auto`, or accelerated proximal gradient where the penalty or the loss gives Newton's method too little.
template <OnDemand = {}>
Solution solve_smooth(Design& design, const RowLoss& loss, const PenaltyWeights& penalty, const Auto& settings,
                      const Matrix& start, const IterationCallback& on_iteration) {
  if (penalty.custom == nullptr && loss.traits().has_curvature) {
    return solve_auto(design, loss, penalty, settings, start, on_iteration);
  }
  constexpr int steps_per_iteration = 100;  // gradient steps, for the work of one of `Auto`'s iterations
  check_stopping_rule(settings.tolerance, settings.max_iterations);
  const int most = std::min(settings.max_iterations, std::numeric_limits<int>::max() / steps_per_iteration);
  const ProximalGradient method{.tolerance = settings.tolerance, .max_iterations = most * steps_per_iteration};
  return solve_named(design, loss, penalty, StandardizedProximalGradient{design, method}, start, on_iteration);
}

/// The method of multipliers on `loss`, continuing the count of `tracker`.
template <Loss L>
Solution solve_kinked(Design& design, const BoundLoss<L>& loss, const PenaltyWeights& penalty, Tracker& tracker,
                      const Matrix& start, Vector& multipliers) {
  const auto prox = [&](Index first, Matrix& block, double step) { loss.prox(first, block, step); };
  const auto inner = [&](const RowLoss& envelope, const Auto& settings, const Matrix& from) {
    return solve_smooth(design, envelope, penalty, settings, from, {});
  };
  Matrix parameters = solve_by_multipliers(design, loss, prox, inner, tracker, start, multipliers);
  return {std::move(parameters), tracker.report()};
}

/// `Auto`'s choice for any loss and penalty. A loss that has neither `curvature` nor `prox` is taken to be
/// smooth until that fails.
template <Loss L>
Solution solve_any(Design& design, const BoundLoss<L>& loss, const PenaltyWeights& penalty, const Auto& settings,
                   const Matrix& start, const IterationCallback& on_iteration) {
  if constexpr (task_of<L> == Task::multiclass || (HasCurvature<L> && !HasProx<L>)) {
    return solve_smooth(design, loss, penalty, settings, start, on_iteration);
  } else {
    Tracker tracker(settings, on_iteration);
    Matrix reached;
    if constexpr (!HasProx<L>) {
      constexpr int patience = 60;  // Newton's method needs far fewer on a smooth loss
      const Auto trial{.tolerance = settings.tolerance, .max_iterations = std::min(settings.max_iterations, patience)};
      Solution solution = solve_smooth(design, loss, penalty, trial, start, on_iteration);
      const Report& report = solution.report;
      const bool failed = report.status == Status::stalled || report.status == Status::max_iterations;
      if (!failed || report.iterations >= settings.max_iterations) return solution;
      tracker.report().iterations = report.iterations + 1;
      reached = std::move(solution.parameters);
    }
    Vector multipliers;
    return solve_kinked(design, loss, penalty, tracker, reached.size() > 0 ? reached : start, multipliers);
  }
}

/// One problem with any loss and penalty, by any optimizer.
template <Loss L, Optimizer Method>
Solution solve_one(Design& design, const BoundLoss<L>& loss, const PenaltyWeights& penalty, const Method& optimizer,
                   const Matrix& start, const IterationCallback& on_iteration) {
  Solution solution;
  if constexpr (std::same_as<Method, Auto>) {
    solution = solve_any(design, loss, penalty, optimizer, start, on_iteration);
  } else {
    solution = solve(design, loss, penalty, optimizer, start, on_iteration);
  }
  if (penalty.custom != nullptr && HasCurvature<L> && !HasProx<L> && solution.report.status == Status::converged) {
    solution.report.status = verify_custom(design, loss, penalty, solution);
  }
  return solution;
}

/// `outputs` independent problems, with the losses `loss_of(k)`, by any optimizer.
template <Optimizer Method, class LossOf>
Solution solve_each(Design& design, Index outputs, const LossOf& loss_of, const PenaltyWeights& penalty,
                    const Method& optimizer, const FitOptions& options) {
  if constexpr (!std::same_as<Method, Auto>) {
    if (penalty.custom == nullptr) return solve_each_named(design, outputs, loss_of, penalty, optimizer, options);
  }
  return solve_each_output(design.features(), outputs, options.start, [&](Index k, const Matrix& start) {
    return solve_one(design, loss_of(k), penalty, optimizer, start, options.on_iteration);
  });
}

}  // namespace ridgeline::detail
