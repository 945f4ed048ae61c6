#pragma once

#include <ridgeline/engine/statement.hpp>
#include <ridgeline/models/cross_validated.hpp>
#include <ridgeline/selection/score.hpp>
#include <ridgeline/views/erased_matrix.hpp>

namespace ridgeline::detail {

/// A statement whose lambda is yet to be chosen.
struct OpenStatement {
  ErasedStatement at_one;
  /// The same at another lambda. Empty for a penalty without one, which is multiplied as a whole.
  std::function<ErasedStatement(double)> at{};
  bool is_ridge = false;        ///< the squared loss with an even L2 penalty
  bool is_elastic_net = false;  ///< the squared loss with an `ElasticNetPenalty`
  /// For a metric: the model's loss, and the probability that the second of two classes must exceed.
  std::shared_ptr<const ModelLoss> loss{};
  double threshold = 0.5;
};

/// What sets the estimators that choose their own lambda apart.
struct LambdaSearch {
  /// The candidates, for the problem on all rows at lambda = 1.
  FunctionRef<std::vector<double>(const Problem&)> lambdas;
  /// Whether the grid grows at an end beyond which the error could still fall. For that it must fall in equal ratios.
  /// If it does not grow, the user is warned.
  bool may_extend;
  /// Null for the closed form of leave-one-out, which only ridge has.
  const Folds* folds;
  bool one_standard_error;
  /// The error is the mean loss times this: 2 makes the squared loss a mean squared error.
  double times_loss = 1;
  /// In place of the loss: this metric if it is an error, and else 1 less it.
  std::optional<Metric> metric{};
  PositiveClass positive{};
};

struct ChosenLambda {
  double lambda;
  ErrorCurve curve;
  Solution solution;  ///< on all rows
};

/// Chooses the multiple of a penalty by cross-validation, for any loss and penalty: follow the path on each fold's
/// training rows, measure the error on its test rows, and fit all rows at the best value.
ChosenLambda choose_lambda(const OpenStatement& statement, const ErasedMatrix& X, const ErasedResponse& y,
                           const LambdaSearch& search, const FitOptions& options);

/// The candidates of `LogisticRegressionCV`. They start from the largest entry of the loss's gradient with all
/// coefficients zero, or 1 if the features are of no use at all. They end below the penalty, if that is less, which
/// starts to hold back the narrowest feature.
std::vector<double> logistic_grid(Problem problem, int count, double min_ratio, double l1_ratio,
                                  const Vector& penalty_factors);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/choose_lambda.ipp>
#endif
