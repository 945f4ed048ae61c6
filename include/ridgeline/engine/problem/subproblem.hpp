#pragma once

#include <ridgeline/engine/problem.hpp>
#include <ridgeline/engine/problem/pool.hpp>
#include <ridgeline/engine/problem/row_loss.hpp>

namespace ridgeline::detail {

class DualRows;

/// What one method is given: a view of one part of a problem. Only least squares takes several, with a loss each.
struct Subproblem {
  StandardizedMatrix& rows;
  std::span<const RowLoss> losses;
  const PenaltyWeights& penalty;  ///< on the coefficients that fit the user's target, not the coded one
  Index repeats = 1;              ///< see `ProblemShape`
  std::shared_ptr<const DualRows>* dual_rows = nullptr;  ///< where the parts of a problem share theirs

  [[nodiscard]] const RowLoss& loss() const { return losses.front(); }
  /// Only for rows in memory.
  [[nodiscard]] Design& design() const { return static_cast<Design&>(rows); }
  /// The factor on the target of the widest part. Methods measure the objective in that part's units.
  [[nodiscard]] double target_unit() const {
    double least = infinity;
    for (const RowLoss& one : losses) least = std::min(least, one.coding().unit);
    return least;
  }
};

/// What a method starts from, improves, and may hand on to the next.
struct Estimate {
  Matrix parameters;  ///< for the user's features and the coded target, with the intercepts last; empty at a cold start
  Vector duals{};     ///< from the methods that have them: the derivative of each row's loss, chosen within any kink
  double gap = 1;     ///< the relative duality gap of that pair
  double lower_bound = -infinity;  ///< on the minimum, if the method that hands over has proved one
};

}  // namespace ridgeline::detail
