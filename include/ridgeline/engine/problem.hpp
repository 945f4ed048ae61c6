#pragma once

#include <ridgeline/engine/algorithm.hpp>
#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/engine/target_coding.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline::detail {

class CoupledRows;
class Design;
class RowLoss;
class StandardizedMatrix;

/// What every linear estimator asks for. With weights s that sum to 1, it is to minimize over W and b
///
///     sum_i s_i loss(W' x_i + b + offset_i, y_i) + penalty(W).
///
/// Several regression outputs, or classes that are each fitted against the rest, are independent `parts` of one
/// problem. Copies share the rows. Solving may standardize those, which changes no answer.
struct Problem {
  std::shared_ptr<StandardizedMatrix> rows;  ///< a `Design`, or a `Pool`
  /// Of `rows_of_targets`: a column an output, or each row's class. A last column may hold offsets.
  std::shared_ptr<const Matrix> targets;
  std::shared_ptr<const LossFunction> loss;
  PenaltyWeights penalty;
  std::vector<TargetCoding> parts;
  Algorithms algorithms{};  ///< from which `Auto` chooses
  Index scores = 1;  ///< A row has this many in one part: one, unless the loss is multiclass or parts are joined.
  double objective_factor = 1;  ///< The objective is reported times this.
  /// If not empty, `penalty` is what an even one would be on the columns times these factors. See `LambdaRule`.
  Vector stretch{};
  /// If not empty, a row has a score for each of these, which `loss` takes one by one.
  std::vector<TargetCoding> joined{};
  std::shared_ptr<const LossFunction> joint_loss{};
  /// Of a coupled loss, which has one part. It keeps its last result, so copies of this problem belong to one thread.
  std::shared_ptr<const CoupledRows> coupled{};

  /// Only for rows in memory.
  [[nodiscard]] Design& design() const;
  [[nodiscard]] Index features() const;

  /// The columns of W.
  [[nodiscard]] Index outputs() const { return scores * std::ssize(parts); }

  [[nodiscard]] Problem part(Index k) const;
  [[nodiscard]] Problem with_penalty_times(double factor) const;
  /// The same problem on rows of its own, which can be standardized without changing these.
  [[nodiscard]] Problem with_own_rows() const;

  /// Makes all parts one, for a penalty that ties them together. Only for rows in memory.
  void join_parts();

  /// The reverse.
  void split_parts();

  /// Makes this the problem of `factor` times the summed loss plus the L2 penalty.
  void divide_penalty_by_weight(double factor);

  /// The loss of part `k`, in the user's units.
  [[nodiscard]] RowLoss row_loss(Index k = 0) const;

  /// The same with the target moved and scaled, as far as that leaves an equivalent problem. The result then depends
  /// neither on the offset of y nor on its units.
  ///
  /// - Under a loss of the residual alone, the intercept takes up any shift. Like a feature, a target has such
  ///   a shift only if it is far from zero.
  /// - Under the squared loss the coefficients scale with the target, and a known penalty can follow them.
  [[nodiscard]] RowLoss standardized_loss(Index k = 0) const;

  /// The scores of the rows in memory, under coefficients and intercepts in the user's coordinates.
  [[nodiscard]] Matrix scores_at(const Matrix& W) const;

 private:
  [[nodiscard]] std::span<const double> target_of(const TargetCoding& coding) const;

  /// The median of a sample of the target less its offsets, if most of that lies close to it and the loss is the same
  /// after that shift. Else zero.
  [[nodiscard]] double robust_shift(const TargetCoding& coding) const;

  void check_penalty_is_finite() const;
  [[nodiscard]] RowLoss row_loss(const TargetCoding& coding) const;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/problem/problem.ipp>
#endif
