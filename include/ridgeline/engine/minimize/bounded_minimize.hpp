#pragma once

// `minimize` within bounds.

#include <ridgeline/engine/minimize/auto_minimize.hpp>
#include <ridgeline/engine/minimize/bounded_quasi_newton.hpp>
#include <ridgeline/optim/lbfgs.hpp>

namespace ridgeline::detail {

/// Either may be empty, for none.
inline VariableBounds checked_bounds(const Vector& lower, const Vector& upper, Index size) {
  const auto filled = [&](const char* name, const Vector& given, double otherwise) -> Vector {
    if (given.size() > 0 && given.size() != size)
      reject(at_setting(name), " has ", given.size(), " entries but x0 has ", size);
    return given.size() > 0 ? given : Vector::Constant(size, otherwise);
  };
  VariableBounds bounds{filled("lower", lower, -infinity), filled("upper", upper, infinity)};
  for (Index j = 0; j < size; ++j) {
    if (!(bounds.lower[j] <= bounds.upper[j] && bounds.lower[j] < infinity && bounds.upper[j] > -infinity))
      reject("no ", at_entry("x", j), " lies between lower = ", bounds.lower[j], " and upper = ", bounds.upper[j]);
  }
  return bounds;
}

/// `f`, with a stopping test on the gradient that the bounds leave free.
class WithinBounds final : public AnyObjective {
 public:
  WithinBounds(const AnyObjective& f, const VariableBounds& bounds)
      : AnyObjective({.has_optimality = true}), f_(f), bounds_(bounds) {}

  double operator()(const Vector& x, Vector& gradient) const override { return f_(x, gradient); }
  [[nodiscard]] double optimality(const Vector& x, const Vector& gradient, double value) const override {
    return detail::optimality(f_, {x, bounds_.free_gradient({x, gradient}), value});
  }

 private:
  const AnyObjective& f_;
  const VariableBounds& bounds_;
};

inline Minimum bounded_lbfgs(const VariableBounds& bounds, const AnyObjective& f, const Vector& x0,
                             const LBFGS& settings, const IterationCallback& on_iteration) {
  check_at_least("memory", settings.memory, 1);
  BoundedQuasiNewton method(bounds, settings.memory);
  return descend({"LBFGS", settings.tolerance, settings.max_iterations}, WithinBounds(f, bounds), bounds.clamped(x0),
                 on_iteration, [&](Point& at) { return method.step(evaluator(f), at); });
}

/// The same under `Auto`, whose test must not depend on units. Measuring the curvature takes more evaluations than most
/// problems need in all, so it is done only when there is doubt:
///
/// 1. Take steps until the next promises next to nothing.
/// 2. A variable in far larger units than the others has then barely moved, and so its gradient has not fallen. If
///    every free variable's has, stop.
/// 3. Else, and also when steps fail or are many, measure the diagonal of the Hessian, and go on in its units. Stop
///    when a whole such run has gained next to nothing.
class BoundedMinimizer {
 public:
  BoundedMinimizer(const VariableBounds& bounds, const AnyObjective& f, const Vector& x0, const Auto& settings)
      : f_(f),
        bounds_(bounds),
        settings_(settings),
        first_(evaluate_start(f, bounds.clamped(x0))),
        at_(first_),
        peaks_(first_.gradient.cwiseAbs()),
        travel_(Vector::Zero(x0.size())),
        method_(bounds, memory) {}

  Minimum run(const IterationCallback& on_iteration) {
    report_.status = descend(on_iteration);
    return {std::move(at_.x), std::move(report_)};
  }

 private:
  static constexpr int memory = 20;
  static constexpr int period = 200;      // steps between measurements, which then add a fifth
  static constexpr double margin = 1e-4;  // of the tolerance, since what L-BFGS promises is only an estimate

  Status descend(const IterationCallback& on_iteration) {
    const auto evaluate_f = evaluator(f_);
    for (bool is_measured = false;; is_measured = true) {
      const double value_before = at_.value;
      record();
      const double optimality_before = report_.optimality;
      Patience patience(10);
      bool is_small = bounds_.free_gradient(at_).isZero(0);
      if (is_small) return Status::converged;
      for (int steps = 0; steps < period && !is_small; ++steps) {
        if (report_.iterations == settings_.max_iterations) return Status::max_iterations;
        const Step outcome = method_.step(evaluate_f, at_);
        if (outcome == Step::failed) break;
        ++report_.iterations;
        record();
        if (outcome == Step::unbounded || at_.value < bottomless) return Status::diverged;
        if (!on_iteration(progress_of(report_, at_.x))) return Status::cancelled;
        is_small = report_.optimality <= margin * settings_.tolerance;
        if (patience.is_exhausted(at_.value, report_.optimality)) break;
      }
      if (is_small && has_every_gradient_fallen()) return Status::converged;
      if (is_measured && value_before - at_.value <= settings_.tolerance * size() + rounding()) {
        report_.optimality = is_small ? report_.optimality : optimality_before;
        return report_.optimality <= settings_.tolerance ? Status::converged : Status::stalled;
      }
      measure();
    }
  }

  /// Where the minimum is zero, the fall so far gives a size; but only once the variables have settled, since after a
  /// high start all that is left looks small.
  [[nodiscard]] double size() const {
    const double least_share = has_settled_ ? 1e-12 : 0.0;
    return std::max(size_of_value(at_.value, first_.value), least_share * (first_.value - at_.value));
  }
  [[nodiscard]] double rounding() const { return value_noise * std::abs(at_.value); }

  void record() {
    peaks_ = peaks_.cwiseMax(at_.gradient.cwiseAbs());
    travel_ = travel_.cwiseMax((at_.x - first_.x).cwiseAbs());
    const Vector step = method_.next_step(at_);
    has_settled_ = (step.array().abs() <= settings_.tolerance * travel_.array()).all();
    const double promised = -at_.gradient.dot(step) / 2 - margin * rounding();
    report_.objective = at_.value;
    report_.optimality = promised > 0 ? promised / size() : 0.0;
  }

  /// Each must also be too small to gain much over the way that its variable has come.
  [[nodiscard]] bool has_every_gradient_fallen() const {
    constexpr double fall = 1e-3;
    const Eigen::ArrayXd slopes = bounds_.free_gradient(at_).cwiseAbs();
    const double gain = (slopes * (at_.x - first_.x).array().abs()).maxCoeff();
    return (slopes <= fall * peaks_.array()).all() && gain <= fall * (first_.value - at_.value);
  }

  void measure() {
    // A move that would leave the bounds goes the other way, which changes the size of no response.
    const auto reflected = [&](const Vector& x) {
      const Vector other = bounds_.clamped(2 * at_.x - x);
      return evaluate(f_, (x.array() == bounds_.clamped(x).array()).select(x, other));
    };
    const Vector steps = first_steps(at_.x, (at_.x - first_.x).cwiseAbs());
    const Vector longest = ((bounds_.upper - bounds_.lower) / 2).cwiseMax(std::numeric_limits<double>::min());
    method_.set_curvatures(measure_diagonal(reflected, at_, steps, size(), longest).diagonal());
  }

  const AnyObjective& f_;
  const VariableBounds& bounds_;
  Auto settings_;
  Point first_;
  Point at_;
  Vector peaks_;   // the largest gradient that each variable has had
  Vector travel_;  // and the farthest that it has been from its start
  bool has_settled_ = false;
  BoundedQuasiNewton method_;
  Report report_{.solver = "bounded L-BFGS"};
};

}  // namespace ridgeline::detail
