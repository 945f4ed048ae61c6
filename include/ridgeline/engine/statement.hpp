#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

/// The targets as a problem takes them. An offset becomes their last column, but the squared loss only needs it
/// subtracted.
Matrix targets_with_offset(Matrix targets, const Vector& offset, const LossProperties& loss);

/// A `Statement` with the types of its loss, its penalty and its optimizer erased.
struct ErasedStatement {
  std::shared_ptr<const LossFunction> loss;
  /// For that many features, of which the last are the indicators of categoricals with these levels.
  std::function<PenaltyWeights(Index features, const Indices& levels)> penalty;
  AnyOptimizer optimizer;
  Algorithms algorithms;
  bool fit_intercept;
  ClassWeights class_weights;
  double sum_factor;
  const char* name;
  const char* advice;
  InputForm input;

  [[nodiscard]] bool classifies() const { return loss->properties().task != Task::regression; }

  /// The problem on these rows. `targets` has a row for each of `rows_of_targets`; `classes` is zero in a regression.
  [[nodiscard]] Problem problem(const std::shared_ptr<StandardizedMatrix>& rows, Matrix targets, Index classes) const;

  /// The same where `targets` has a row for each row of X, of which the design may have dropped some.
  [[nodiscard]] Problem problem_on(const std::shared_ptr<Design>& design, Matrix targets, Index classes) const;
};

/// A regression has a part for each column of y. A binary loss has one for the second of two classes, or one for each
/// of more, against the rest. If it has a link it refuses more, with that `name`; `advice` names an estimator that
/// takes them.
std::vector<TargetCoding> parts_of_problem(const LossProperties& loss, Index columns, Index classes, bool has_offset,
                                           const char* name, const char* advice);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/problem/statement.ipp>
#endif
