#pragma once

#include <ridgeline/optim/step_size.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// Gradient descent:  x <- x - step * gradient + momentum * (x - the x before it).
///
///     ridgeline::GradientDescent{.step = 0.1, .momentum = 0.9}
///
/// Its steps grow in number with the condition number, so standardize features first.
struct GradientDescent {
  [[no_unique_address]] detail::ByName by_name{};
  StepSize step = StepSize::backtracking();
  /// Polyak's heavy ball, in [0, 1).
  double momentum = 0;
  /// Stops when the gradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 100000;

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
#include <ridgeline/engine/minimize/gradient_descent.ipp>
#endif
