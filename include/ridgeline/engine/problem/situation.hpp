#pragma once

#include <ridgeline/engine/algorithm.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

/// All that `Auto` knows about a penalty.
struct PenaltyProperties {
  bool is_custom = false;  ///< It is a `CustomPenalty`, and not the elastic net.
  bool has_l1 = false;
  bool is_even = true;  ///< Every feature has the same L2 penalty,
  double l2 = 0;        ///< which is this.
  bool has_bounds = false;
  bool has_groups = false;  ///< It is a custom one whose groups are known.

  [[nodiscard]] constexpr bool is_smooth() const { return !is_custom && !has_l1 && !has_bounds; }
  /// Whether it is a `BlockPenalty`.
  [[nodiscard]] constexpr bool has_blocks() const { return is_custom ? has_groups : !is_smooth(); }
  [[nodiscard]] constexpr bool is_ridge() const { return is_smooth() && is_even && l2 > 0; }
};

inline double row_influence(const StandardizedMatrix& rows, double mean_square_norm) {
  return mean_square_norm * rows_of_targets(rows).weights().squaredNorm();
}

inline ProblemShape shape_of(const StandardizedMatrix& rows, Index scores, Index parts, bool has_start) {
  ProblemShape shape = size_of(rows, scores);
  shape.parts = parts;
  shape.varying_columns = (rows.spread().array() > 0).count() + (rows.has_intercept() ? 1 : 0);
  shape.row_influence = row_influence(rows, rows.spread().squaredNorm() + rows.mean().squaredNorm());
  shape.is_fresh = !has_start && !rows.is_standardized();
  return shape;
}

inline PenaltyProperties properties_of(const PenaltyWeights& penalty) {
  return {.is_custom = penalty.custom != nullptr,
          .has_l1 = penalty.l1.sum() > 0,
          .is_even = (penalty.l2.array() == penalty.l2[0]).all(),
          .l2 = penalty.l2[0],
          .has_bounds = !penalty.box.empty(),
          .has_groups = penalty.groups() != nullptr};
}

/// All that decides which algorithms suit a problem.
struct Situation {
  ProblemShape shape;
  LossProperties loss;
  PenaltyProperties penalty;
  /// The problem's list, for an algorithm that solves a simpler problem on its way.
  std::span<const Algorithm> algorithms{};

  /// Whether it is a linear system, which one method solves for all outputs at once. Rows in chunks allow only sums, so
  /// there the squared loss is treated as any smooth one.
  [[nodiscard]] bool is_least_squares() const { return loss.is_quadratic && penalty.is_smooth() && !shape.is_pooled; }

  [[nodiscard]] bool may_have_kink() const {
    return loss.smoothness != Smoothness::smooth && loss.task != Task::multiclass && !shape.is_pooled;
  }
  [[nodiscard]] bool has_kink() const { return may_have_kink() && loss.smoothness == Smoothness::kinked; }

  /// Whether steps along the loss's gradient are wanted, if only as a trial.
  [[nodiscard]] bool is_for_descent() const { return !is_least_squares() && !has_kink(); }
  /// The same for steps that also use its curvature.
  [[nodiscard]] bool is_for_newton() const { return is_for_descent() && loss.allows_newton; }
};

/// How a least-squares problem would be factored.
struct LinearSystem {
  explicit LinearSystem(const Situation& situation) {
    const auto& [shape, loss, penalty, algorithms] = situation;
    const bool is_wide = shape.varying_columns > shape.rows;
    is_dual = is_wide && penalty.is_even;
    unknowns = is_dual ? shape.rows : shape.varying_columns;
    // Under a penalty, conjugate gradients prove as much. And sparse columns are seldom independent without spare rows.
    const bool is_tall_and_free = !(penalty.l2 > 0 && penalty.is_even) && shape.rows >= 2 * shape.varying_columns;
    const Index most = shape.is_sparse && !is_tall_and_free && shape.parts == 1 ? direct_size / 2 : direct_size;
    is_worth_factoring = unknowns <= most || (!shape.is_sparse && (!is_wide || is_dual));
  }

  bool is_dual;  ///< It has an unknown for each row, and not for each column.
  Index unknowns;
  bool is_worth_factoring;
};

}  // namespace ridgeline::detail
