#pragma once

// `minimize` under `Auto`. Its steps and its tests are in the units that the function's own curvature gives, so scaling
// f or any variable changes neither.

#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/minimize/hidden_descent.hpp>
#include <ridgeline/engine/minimize/measured_curvature.hpp>
#include <ridgeline/engine/minimize/quasi_newton.hpp>

namespace ridgeline::detail {

/// The size that a decrease in the value is judged by: the lesser of the value, which a constant can inflate, and its
/// fall so far, which a poor start can.
inline double size_of_value(double value, double first_value) {
  constexpr double least_share = 1e-6;  // of the value; a start at the minimum falls by nothing
  return std::clamp(first_value - value, least_share * std::abs(value), std::abs(value));
}

/// The most variables whose whole Hessian is measured, which then takes a few hundred gradients.
inline constexpr Index most_for_hessian = 100;

inline ScaledHessian measure_curvature(const AnyObjective& f, const Point& at, const Vector& travel,
                                       double first_value) {
  Vector steps = first_steps(at.x, travel);
  if (at.x.size() <= most_for_hessian) return measure_hessian(evaluator(f), at, std::move(steps));
  return measure_diagonal(evaluator(f), at, std::move(steps), size_of_value(at.value, first_value));
}

/// For a smooth function:
///
/// 1. Measure the curvature, and take L-BFGS steps preconditioned by it. A diagonal alone can also mislead, so it takes
///    turns with no preconditioner, which goes first.
/// 2. When a Newton step would gain next to nothing, when progress stops, and every so often, measure it again.
/// 3. End only on a fresh measurement, and only if it shows no way down from a saddle, or along a narrow valley.
class SmoothMinimizer {
 public:
  SmoothMinimizer(const AnyObjective& f, const Vector& x0, const Auto& settings)
      : f_(f),
        settings_(settings),
        first_(evaluate_start(f, x0)),
        at_(first_),
        travel_(Vector::Zero(x0.size())),
        curvature_(measure_curvature(f, at_, travel_, at_.value)) {}

  Minimum run(const IterationCallback& on_iteration) {
    report_.status = descend(on_iteration);
    return {std::move(at_.x), std::move(report_)};
  }

 private:
  static constexpr int memory = 20;
  static constexpr int most_idle = 10;

  Status descend(const IterationCallback& on_iteration) {
    const auto evaluate_f = evaluator(f_);
    const bool is_whole = at_.x.size() <= most_for_hessian;
    bool is_plain = !is_whole;
    const auto precondition = [&](const Vector& v) {
      return is_plain ? Vector(v / curvature_.diagonal().maxCoeff()) : curvature_.solve(v);
    };
    const Index period =
        is_whole ? std::max<Index>(30, 5 * at_.x.size()) : 150;  // steps; they cost more than a measurement
    QuasiNewton method(memory);
    record();
    for (bool is_idle = false, is_stuck = false;;) {
      const bool is_small = report_.optimality <= settings_.tolerance;
      const bool left_saddle =
          (is_small || is_stuck) && report_.iterations < settings_.max_iterations &&
          (is_whole ? curvature_.leave_saddle(evaluate_f, at_)
                    : find_hidden_descent(evaluate_f, curvature_, first_steps(at_.x, travel_), noticeable(), at_));
      if (!left_saddle && (is_small || is_stuck))
        return (is_small || passes_when_stuck()) && !has_lower_neighbour() ? Status::converged : Status::stalled;
      const double value_before = at_.value;
      const double optimality_before = report_.optimality;

      Patience patience(most_idle);
      for (Index steps = 0; steps < period; ++steps) {
        if (report_.iterations == settings_.max_iterations) return Status::max_iterations;
        const Step outcome = left_saddle && steps == 0 ? Step::taken : method.step(evaluate_f, at_, precondition, 1);
        if (outcome == Step::failed) break;
        ++report_.iterations;
        record();
        if (outcome == Step::unbounded || at_.value < bottomless) return Status::diverged;
        if (!on_iteration(progress_of(report_, at_.x))) return Status::cancelled;
        if (left_saddle || report_.optimality <= settings_.tolerance ||
            patience.is_exhausted(at_.value, report_.optimality))
          break;
      }
      curvature_ = measure_curvature(f_, at_, travel_, first_.value);
      record();
      const bool was_idle = std::exchange(is_idle, !left_saddle && value_before - at_.value <= rounding() &&
                                                       !(report_.optimality < optimality_before / 2));
      is_stuck = is_idle && (is_whole || was_idle);
      const bool switches = !is_whole && (is_plain || is_idle || at_.value > value_before / 2) &&
                            curvature_.diagonal().maxCoeff() > curvature_.diagonal().minCoeff();
      is_plain = is_plain != switches;
      if (is_whole || switches) method.forget();
    }
  }

  [[nodiscard]] double fall() const { return first_.value - at_.value; }

  /// The change in the value that rounding it, or rounding x, can cause.
  [[nodiscard]] double rounding() const {
    return value_noise * std::abs(at_.value) + curvature_.diagonal().dot((4 * epsilon * at_.x).cwiseAbs2());
  }

  /// The optimality is like a relative gradient: the root of the decrease that a Newton step promises, over the size of
  /// the value. Where the minimum is zero that ratio stays large, so a step that is tiny beside the way come counts
  /// too, if the value is all but gone.
  void record() {
    constexpr double least_share = 1e-2;  // of the way
    travel_ = travel_.cwiseMax((at_.x - first_.x).cwiseAbs());
    const Vector step = curvature_.solve(at_.gradient);
    promised_ = at_.gradient.dot(step) / 2;
    const double by_value = promised_ / size_of_value(at_.value, first_.value);
    const double by_step =
        (step.array() != 0).select(step.array() / (least_share * travel_.array()), 0.0).square().maxCoeff();
    report_.objective = at_.value;
    const double by_fall = std::cbrt(std::abs(at_.value) / fall());
    report_.optimality =
        at_.gradient.isZero(0) ? 0.0 : std::min(std::sqrt(by_value), std::max(std::sqrt(by_step), by_fall));
  }

  /// Rounding often ends the descent first. The promised decrease itself is then held to the tolerance.
  bool passes_when_stuck() {
    const double size = size_of_value(at_.value, first_.value);
    if (!(promised_ <= settings_.tolerance * size + rounding())) return false;
    report_.optimality = promised_ > rounding() ? (promised_ - rounding()) / size : 0.0;
    return true;
  }

  /// A gain that the result should not have left.
  [[nodiscard]] double noticeable() const {
    return std::max(settings_.tolerance, 1e-6) * size_of_value(at_.value, first_.value) + rounding();
  }

  /// A wrong gradient vanishes where the values still fall, most likely along the way that it led.
  [[nodiscard]] bool has_lower_neighbour() const {
    constexpr double share = 1e-3;  // of the way
    const double noticed = noticeable() + 4 * promised_;
    const auto gain_at = [&](double side) {
      return at_.value - evaluate(f_, at_.x + side * share * (at_.x - first_.x)).value;
    };
    return gain_at(-1) > noticed || gain_at(1) > noticed;
  }

  const AnyObjective& f_;
  Auto settings_;
  Point first_;
  Point at_;
  Vector travel_;  // the furthest that each variable has been from its start
  ScaledHessian curvature_;
  double promised_ = 0;
  Report report_{.solver = "preconditioned L-BFGS"};
};

}  // namespace ridgeline::detail
