#pragma once

#include <ridgeline/engine/random.hpp>
#include <ridgeline/optim/descent.hpp>

namespace ridgeline {
namespace detail {

enum class StepRule { constant, backtracking, exact, barzilai_borwein, estimated };

struct StepChoice {
  StepRule rule;
  double length = 1;  ///< of a constant step
};

}  // namespace detail

/// How far a gradient step goes. L bounds the objective's curvature from above, and mu from below.
///
///     .step = 0.1                                  // a constant
///     .step = ridgeline::StepSize::exact()
class StepSize {
 public:
  StepSize(double length) : choice_{Rule::constant, length} {}

  /// Halves a trial step until the objective falls as much as a curvature of 1 / step promises.
  [[nodiscard]] static StepSize backtracking() { return StepSize(Rule::backtracking); }
  /// Goes to the minimum along the gradient.
  [[nodiscard]] static StepSize exact() { return StepSize(Rule::exact); }
  /// s.y / y.y, from the last changes s of x and y of the gradient; shortened only if it leads above the
  /// last ten values.
  [[nodiscard]] static StepSize barzilai_borwein() { return StepSize(Rule::barzilai_borwein); }

  /// 1 / L. Without an argument, L is the largest curvature at the starting point.
  [[nodiscard]] static StepSize smooth() { return StepSize(Rule::estimated); }
  [[nodiscard]] static StepSize smooth(double L) {
    detail::check_positive("L", L);
    return 1 / L;
  }

  /// 2 / (mu + L), the best constant for a quadratic.
  [[nodiscard]] static StepSize strongly_convex(double mu, double L) {
    detail::check_positive("mu", mu);
    if (!(L >= mu)) detail::reject("L must be >= mu, got ", L, " and ", mu);
    return 2 / (mu + L);
  }

 private:
  friend detail::Access;
  using Rule = detail::StepRule;

  explicit StepSize(Rule rule) : choice_{rule} {}
  [[nodiscard]] const detail::StepChoice& state() const { return choice_; }

  detail::StepChoice choice_;
};

namespace detail {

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
  for (int halving = 0; halving < most_halvings; ++halving, length /= 2) {
    Point next = evaluate(target(length));
    if (!is_finite(next)) continue;
    const Vector move = next.x - at.x;
    const double allowed = move.squaredNorm() / length;
    const double slope = at.gradient.dot(move);
    const double bend = allowed > 1e3 * value_noise * std::abs(at.value) ? 2 * (next.value - at.value - slope)
                                                                         : next.gradient.dot(move) - slope;
    if (!(bend <= allowed)) continue;
    at = std::move(next);
    return Step::taken;
  }
  return Step::failed;
}

}  // namespace detail
}  // namespace ridgeline
