#pragma once

#include <ridgeline/engine/any_objective.hpp>

namespace ridgeline::detail {

/// A point with the value and gradient there.
struct Point {
  Vector x;
  Vector gradient{};
  double value = 0;
};

/// Gives the value and gradient at a point.
using Evaluate = FunctionRef<Point(Vector)>;

inline bool is_finite(const Point& at) { return std::isfinite(at.value) && std::isfinite(at.gradient.sum()); }

inline Point evaluate(const AnyObjective& f, Vector x) {
  Point at{.x = std::move(x)};
  at.gradient = Vector::Zero(at.x.size());
  at.value = f(at.x, at.gradient);
  check_gradient_size(at.gradient, at.x);
  return at;
}

/// `f` in the form of `Evaluate`.
inline auto evaluator(const AnyObjective& f) {
  return [&f](Vector x) { return evaluate(f, std::move(x)); };
}

inline Point evaluate_start(const AnyObjective& f, Vector x0) {
  Point at = evaluate(f, std::move(x0));
  if (!is_finite(at)) reject("the objective or its gradient is not finite at the starting point");
  return at;
}

inline double total_value(const AnyObjective& f, const Point& at) { return at.value + f.penalty(at.x); }

/// What an optimizer compares with its tolerance: the objective's own `optimality`, or else the largest
/// entry of the gradient, which for a proximal objective is the move of a unit proximal gradient step.
inline double optimality(const AnyObjective& f, const Point& at) {
  if (f.properties().has_optimality) return f.optimality(at.x, at.gradient, at.value);
  if (!f.properties().has_prox) return at.gradient.lpNorm<Eigen::Infinity>();
  Vector moved = at.x - at.gradient;
  f.prox(moved, Vector::Ones(moved.size()));
  moved -= at.x;
  return moved.lpNorm<Eigen::Infinity>();
}

}  // namespace ridgeline::detail
