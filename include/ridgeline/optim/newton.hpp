#pragma once

#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// Newton's method with a line search, damped where the Hessian is not positive definite; the report's
/// `jitter` is the last damping. It takes few steps, each cubic in the number of variables. Without
/// `f.hessian(x)` it differences the gradient. It does not stop at a saddle.
struct Newton {
  [[no_unique_address]] detail::ByName by_name{};
  /// Stops when the gradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 200;

  static constexpr bool smooth_only = true;

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return run(detail::erased_objective(f), x0, on_iteration);
  }

 private:
  Minimum run(const detail::AnyObjective& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/minimize/newton.ipp>
#endif
