#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/loss_scale.hpp>
#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

/// The targets as a problem takes them. An offset becomes their last column, but the squared loss only needs it
/// subtracted.
Matrix targets_with_offset(Matrix targets, const Vector& offset, const LossProperties& loss);

/// What becomes of a penalty's lambda.
enum class LambdaRule {
  given,
  stretched,  ///< It stands, but a column whose range is under 1 is penalized as if it were stretched to 1.
  cross_validated,
};

inline LambdaRule rule_of(FromData<double> lambda, LambdaRule if_left_out) {
  return lambda.is_given ? LambdaRule::given : if_left_out;
}

void name_assumed_lambda(Report& report, double lambda);

/// Throws for a setting whose estimate needs all rows at once.
[[noreturn]] void reject_left_out(const char* name);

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
  LambdaRule lambda_rule;
  std::optional<OpenScale> scale;
  /// For rows that are not in memory, their `column_extremes` if the rule is `stretched`.
  Matrix extremes{};

  [[nodiscard]] bool classifies() const { return has_classes(loss->properties().task); }

  /// The problem on these rows. `targets` has a row for each of `rows_of_targets`; `classes` is zero in a regression.
  [[nodiscard]] Problem problem(const std::shared_ptr<StandardizedMatrix>& rows, Matrix targets, Index classes) const;

  /// The same where `targets` has a row for each row of X, of which the design may have dropped some.
  [[nodiscard]] Problem problem_on(const std::shared_ptr<Design>& design, Matrix targets, Index classes) const;
};

/// The scale that the fit at that scale gives back, for a problem in memory. The problem is left with that loss.
double estimate_scale(Problem& problem, const OpenScale& scale);

/// The same once for all multiples of the problem's penalty: without it where the rows allow, and else with a mild one.
double estimate_scale_for_path(Problem& problem, const OpenScale& scale);

/// A regression has a part for each column of y. A binary loss has one for the second of two classes, or one for each
/// of more, against the rest. If it has a link it refuses more, with that `name`; `advice` names an estimator that
/// takes them.
std::vector<TargetCoding> parts_of_problem(const LossProperties& loss, Index columns, Index classes, bool has_offset,
                                           const char* name, const char* advice);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/problem/statement.ipp>
#include <ridgeline/engine/solve/estimate_scale.ipp>
#endif
