#pragma once

#include <ridgeline/engine/minimize/line_search.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/optim/step_size.hpp>

namespace ridgeline::detail {

/// The largest curvature at `at`, by power iteration on differences of the gradient.
inline double largest_curvature(Evaluate evaluate, const Point& at) {
  constexpr int most_steps = 200;
  constexpr double least_change = 1e-6;  // of the estimate, relative to itself; a step size needs no more digits
  const double step = std::sqrt(epsilon) * std::max(1.0, at.x.norm());
  Vector v = Random(0).normal(at.x.size(), 1);
  double curvature = 0;
  for (int count = 0; count < most_steps; ++count) {
    v = evaluate(at.x + step / v.norm() * v).gradient - at.gradient;
    const double last = std::exchange(curvature, v.norm() / step);
    if (!(std::abs(curvature - last) > least_change * curvature)) break;
  }
  if (!(curvature > 0 && curvature < infinity)) reject("the objective has no curvature at the start: give L");
  return curvature;
}

/// The length of the first step from `at`, or of the first to try.
inline double first_length(const StepChoice& step, Evaluate evaluate, const Point& at) {
  if (step.rule == StepRule::constant) return step.length;
  if (step.rule == StepRule::estimated) return 1 / largest_curvature(evaluate, at);
  const double slope = at.gradient.lpNorm<Eigen::Infinity>();
  return slope > 0 ? 1 / slope : 1.0;
}

/// Halves `length` until the move to `target(length)` meets a curvature of at most 1 / length, and makes that
/// move. Where values differ only by rounding, gradients decide.
inline Step backtrack(Evaluate evaluate, Point& at, double& length, FunctionRef<Vector(double)> target) {
  constexpr int most_halvings = 400;  // covers features of 1e60
  const auto search = backtracking_search(length, most_halvings, [&](double trial) {
    Point next = evaluate(target(trial));
    if (!is_finite(next)) return false;
    const Vector move = next.x - at.x;
    const double allowed = move.squaredNorm() / trial;
    const double slope = at.gradient.dot(move);
    const double bend = allowed > 1e3 * value_noise * std::abs(at.value) ? 2 * (next.value - at.value - slope)
                                                                         : next.gradient.dot(move) - slope;
    if (!(bend <= allowed)) return false;
    at = std::move(next);
    return true;
  });
  length = search.length;
  return search ? Step::taken : Step::failed;
}

}  // namespace ridgeline::detail
