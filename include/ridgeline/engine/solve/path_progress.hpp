#pragma once

#include <ridgeline/engine/solution.hpp>

namespace ridgeline::detail {

/// How far a path has come.
struct PathProgress {
  std::span<const double> lambdas;
  FunctionRef<void(Index, Solution)> visit;
  const Latch& latch;
  std::size_t done = 0;
  bool is_cancelled = false;
  Matrix last{};

  /// Visits `fit(lambda, the last parameters)` for each penalty before the one at `end`.
  void advance_to(std::size_t end, FunctionRef<Solution(double, const Matrix&)> fit) {
    for (; done < end && !is_cancelled; ++done) {
      Solution solution = latch.run([&] { return fit(lambdas[done], last); });
      last = solution.parameters;
      is_cancelled = solution.report.status == Status::cancelled;
      visit(static_cast<Index>(done), std::move(solution));
    }
  }
};

}  // namespace ridgeline::detail
