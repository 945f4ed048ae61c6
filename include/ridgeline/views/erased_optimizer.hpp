#pragma once

#include <ridgeline/engine/any_objective.hpp>
#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

template <Optimizer Method>
AnyOptimizer erased(const Method& optimizer) {
  if constexpr (std::same_as<Method, Auto>) {
    return {.settings = optimizer};
  } else {
    return {.named = [optimizer](const Problem& problem, const Matrix& start, const IterationCallback& on_iteration) {
      const auto minimize = [&](const AnyObjective& f, const Vector& x0, const IterationCallback& callback) {
        return optimizer.minimize(f, Vector(x0), callback);
      };
      return solve_with(problem, {minimize, needs_smooth_loss<Method>}, start, on_iteration);
    }};
  }
}

}  // namespace ridgeline::detail
