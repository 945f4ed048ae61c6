#pragma once

#include <ridgeline/optim/step_size.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// A gradient step on the smooth part, then the penalty's proximal map: for L1, iterative soft thresholding.
/// Accelerated, it is FISTA (Beck and Teboulle, 2009), restarted whenever its momentum points uphill
/// (O'Donoghue and Candes, 2015). On a smooth objective that is Nesterov's method.
struct ProximalGradient {
  [[no_unique_address]] detail::ByName by_name{};
  /// Backtracking, or a constant of at most 1 / L.
  StepSize step = StepSize::backtracking();
  bool accelerated = true;
  /// Stops when the least subgradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 100000;

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return run(detail::erased_objective(f), x0, on_iteration);
  }

 private:
  Minimum run(const detail::AnyObjective& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/minimize/proximal_gradient.ipp>
#endif
