#pragma once

#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// Limited-memory BFGS with a Wolfe line search: the first choice for a smooth function.
struct LBFGS {
  [[no_unique_address]] detail::ByName by_name{};
  /// The number of past steps that shape the next one.
  int memory = 10;
  /// Stops when the gradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 10000;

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
#include <ridgeline/engine/minimize/lbfgs.ipp>
#endif
