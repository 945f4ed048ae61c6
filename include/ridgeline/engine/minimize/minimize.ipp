#pragma once

#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/minimize/bounded_minimize.hpp>
#include <ridgeline/engine/minimize/proximal_minimize.hpp>
#include <ridgeline/optim/minimize.hpp>

namespace ridgeline::detail {

/// What `Auto` becomes for an objective that brings its own stopping test.
template <class Method>
Method with_stopping_rule(const Auto& settings) {
  return {.tolerance = settings.tolerance, .max_iterations = settings.max_iterations};
}

RIDGELINE_INLINE bool check_start_and_bounds(const AnyObjective& f, const Vector& x0, const MinimizeOptions& options) {
  if (x0.size() == 0) reject("x0 is empty");
  check_finite("x0", x0);
  const VariableBounds bounds = checked_bounds(options.lower, options.upper, x0.size());
  const bool is_bounded = bounds.lower.maxCoeff() > -infinity || bounds.upper.minCoeff() < infinity;
  if (is_bounded && !f.is_smooth())
    reject(at_setting("lower"), " and ", at_setting("upper"), " need a smooth objective: put the bounds in its prox");
  return is_bounded;
}

RIDGELINE_INLINE Minimum minimize_within_bounds(const AnyObjective& f, const Vector& x0, const LBFGS& settings,
                                                const MinimizeOptions& options) {
  return bounded_lbfgs(checked_bounds(options.lower, options.upper, x0.size()), f, x0, settings, options.on_iteration);
}

RIDGELINE_INLINE Minimum minimize_within_bounds(const AnyObjective& f, const Vector& x0, const Auto& settings,
                                                const MinimizeOptions& options) {
  check_stopping_rule(settings.tolerance, settings.max_iterations);
  if (f.properties().has_optimality) return minimize_within_bounds(f, x0, with_stopping_rule<LBFGS>(settings), options);
  const VariableBounds bounds = checked_bounds(options.lower, options.upper, x0.size());
  return BoundedMinimizer(bounds, f, x0, settings).run(options.on_iteration);
}

RIDGELINE_INLINE void verify_unmoved_variables(const AnyObjective& f, const Vector& x0, const MinimizeOptions& options,
                                               Minimum& result) {
  const Vector& x = result.x;
  if (result.report.status != Status::converged || x.size() != x0.size() || !(x.array() == x0.array()).any()) return;
  const VariableBounds bounds = checked_bounds(options.lower, options.upper, x.size());
  const Point at = evaluate(f, x);
  Vector move = Vector::Zero(x.size());
  Random random(0);
  for (Index j = 0; j < x.size(); ++j) {
    if (x[j] == x0[j] && at.gradient[j] == 0) move[j] = (1 + random.uniform()) * (x[j] != 0 ? std::abs(x[j]) : 1.0);
  }
  if (move.isZero(0)) return;
  const double value = at.value + f.penalty(x);
  for (const double share : {1e-2, -1e-2, 1e-5, -1e-5, 1e-8, -1e-8}) {
    const Vector nearby = bounds.clamped(x + share * move);
    if (evaluate(f, nearby).value + f.penalty(nearby) < value - 1e-12 * std::abs(value))
      result.report.status = Status::stalled;
  }
}

RIDGELINE_INLINE Minimum minimize_by_auto(const AnyObjective& f, const Vector& x0, const Auto& settings,
                                          const IterationCallback& on_iteration) {
  check_stopping_rule(settings.tolerance, settings.max_iterations);
  const bool has_prox = f.properties().has_prox;
  if (f.properties().has_optimality) {
    return has_prox ? with_stopping_rule<ProximalGradient>(settings).minimize(f, x0, on_iteration)
                    : with_stopping_rule<LBFGS>(settings).minimize(f, x0, on_iteration);
  }
  if (has_prox && !f.is_smooth()) return minimize_proximal(f, x0, settings, Latch(on_iteration).callback());
  return SmoothMinimizer(f, x0, settings).run(on_iteration);
}

}  // namespace ridgeline::detail
