#pragma once

#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// What `check_gradient` returns.
struct GradientCheck {
  bool passed = false;
  /// The largest relative difference that the numeric gradient's own error cannot explain, and where it is.
  double error = 0;
  Eigen::Index worst = 0;
  Eigen::VectorXd analytic;
  Eigen::VectorXd numeric;
};

namespace detail {

GradientCheck compare_gradients(const AnyObjective& f, const Vector& x, double tolerance);

}  // namespace detail

/// Compares the gradient that `f` gives at `x` with extrapolated central differences of its value. Each entry
/// is judged by its own size, so a wrong small one does not hide behind a large one.
template <Differentiable F>
[[nodiscard]] GradientCheck check_gradient(F&& f, const Eigen::VectorXd& x, double tolerance = 1e-6) {
  return detail::compare_gradients(detail::erased_objective(f), x, tolerance);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/minimize/check_gradient.ipp>
#endif
