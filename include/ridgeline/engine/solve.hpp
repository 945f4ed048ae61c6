#pragma once

#include <ridgeline/engine/problem.hpp>
#include <ridgeline/engine/solution.hpp>
#include <ridgeline/optim/optimizer.hpp>

namespace ridgeline::detail {

struct NamedOptimizer;

/// Minimizes the objective of `problem` by those of its algorithms that suit it. `start` is empty, or has the shape of
/// the result.
Solution solve(const Problem& problem, const Auto& settings, const Matrix& start,
               const IterationCallback& on_iteration);

/// The same by an optimizer that the user named. It works in the user's coordinates, on rows not yet standardized.
Solution solve_with(const Problem& problem, const NamedOptimizer& optimizer, const Matrix& start,
                    const IterationCallback& on_iteration);

/// An estimator's `optimizer`, with its type erased.
struct AnyOptimizer {
  Auto settings{};
  /// Empty under `Auto`.
  std::function<Solution(const Problem&, const Matrix& start, const IterationCallback&)> named{};

  [[nodiscard]] bool is_auto() const { return !named; }
};

inline Solution solve(const Problem& problem, const AnyOptimizer& optimizer, const Matrix& start,
                      const IterationCallback& on_iteration) {
  return optimizer.is_auto() ? solve(problem, optimizer.settings, start, on_iteration)
                             : optimizer.named(problem, start, on_iteration);
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/solve/solve.ipp>
#endif
