#pragma once

#include <ridgeline/general/path.hpp>
#include <ridgeline/selection/error_curve.hpp>

namespace ridgeline::detail {

/// The mean loss on the rows of `test` under parameters `W`, reading only the features that have a coefficient.
inline double mean_loss(const Problem& test, const Matrix& W) {
  const Index p = test.rows->features();
  const Indices used = positive_entries(W.topRows(p).cwiseAbs().rowwise().sum());
  Indices rows = used;
  rows.push_back(p);
  return test.row_loss().value(test.design().times(used, gather_rows(W, rows)));
}

/// Chooses the multiple of a statement's penalty by cross-validation, for any loss with one part: follow the path on
/// each fold's training rows, measure the mean loss on its test rows, and fit all rows at the best value. The arguments
/// must outlive this object.
template <class Stated, DesignMatrix Data, class Y>
class LambdaChoice {
  using Solvers = typename Stated::template Solvers<Data>;
  static constexpr bool is_squared = Stated::loss_properties.is_quadratic;

 public:
  LambdaChoice(const Stated& at_one, const Data& X, const Y& y, const FitOptions& options)
      : statement_(at_one),
        X_(X),
        options_(options),
        threads_(options.threads),
        response_(checked_response(at_one, X, y)),
        sample_weights_(checked_weights(options.weights, X.rows())) {
    check_one_output(response_.targets, "choosing lambda needs");
    all_ = problem_with(sample_weights_);
  }

  /// The problem on all rows, at lambda = 1.
  [[nodiscard]] const Problem& problem() const { return all_; }

  /// The same with other sample weights. A row without weight is left out, and a dense X is not copied.
  [[nodiscard]] Problem problem_with(const Vector& sample_weights) const {
    return make_problem(statement_, X_, response_.targets, classes(), with_classes(sample_weights));
  }

  /// The model at the best of `lambdas`. The errors of the squared loss are mean squares, which are twice the loss.
  [[nodiscard]] auto choose(const std::vector<double>& lambdas, const Folds& folds, bool one_standard_error) const {
    const Splits splits = splits_for(folds, Vector(flat(response_.targets)), Stated::classifies);
    check_rows("the list of folds", splits.rows(), X_.rows());
    if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::elastic_net) {
      if (const auto found = Solvers::fold_errors_by_gram(all_, splits, lambdas)) {
        return refit(make_curve(lambdas, found->errors, found->weights), one_standard_error, found->path);
      }
    }
    return refit(curve_by_paths(lambdas, splits), one_standard_error);
  }

  /// The model of all rows at the lambda that `curve` favours. `path` is empty, or has a start for each lambda.
  [[nodiscard]] auto refit(ErrorCurve curve, bool one_standard_error, const Matrix& path = {}) const {
    const auto chosen = static_cast<Index>(one_standard_error ? curve.within_one_standard_error() : curve.best());
    const double lambda = curve.lambdas[chosen];
    Matrix start = checked_start(options_.start, X_.cols(), all_.outputs());
    if (start.size() == 0 && path.size() > 0) start = path.col(chosen);
    // Stated afresh, it is the very fit that the estimator itself makes at that lambda.
    Stated best = statement_;
    best.penalty.lambda = lambda;
    const Problem problem = make_problem(best, X_, response_.targets, classes(), with_classes(options_.weights));
    Solution solution = Solvers::solve(problem, erased(best.optimizer), start, options_.on_iteration);
    auto model = make_model<ScalarOf<Data>, 1>(best, response_.classes, std::move(solution), options_.warn);
    return CrossValidated<decltype(model)>(std::move(model), lambda, std::move(curve));
  }

 private:
  [[nodiscard]] Index classes() const { return std::ssize(response_.classes); }
  [[nodiscard]] Vector with_classes(const Vector& weights) const {
    return row_weights(response_, weights, statement_.class_weights);
  }

  [[nodiscard]] ErrorCurve curve_by_paths(const std::vector<double>& lambdas, const Splits& splits) const {
    const Vector scoring_weights = with_classes(sample_weights_);
    Matrix errors(splits.size(), std::ssize(lambdas));
    Vector shares(splits.size());
    Index fold = 0;  // those without a test row that has weight are skipped
    for_splits(splits, sample_weights_, options_.warn, [&](const Split& split, const Warn& warn) {
      if constexpr (Stated::classifies) check_all_trained(response_, sample_weights_, split.train);
      Vector training = Vector::Zero(X_.rows());
      for (const Index i : split.train) training[i] = sample_weights_[i];
      const Problem train = problem_with(training);
      const auto X_test = take_rows(X_, split.test);
      const Problem test = make_problem(statement_, X_test, gather_rows(response_.targets, split.test), classes(),
                                        gather(scoring_weights, split.test));

      const auto score = [&](Index l, const Solution& solution) {
        warn_if_unfinished(solution.report, warn);
        errors(fold, l) = (is_squared ? 2 : 1) * mean_loss(test, solution.parameters);
      };
      if constexpr (is_squared && Stated::is_auto && Stated::penalty_kind == PenaltyKind::even_l2) {
        Solvers::follow_ridge_path(train, lambdas, score);
      } else {
        Solvers::follow_path(train, lambdas, erased(statement_.optimizer), {}, score);
      }
      shares[fold++] = test.rows->total_weight();
    });
    return make_curve(lambdas, gather_rows(errors, Range{0, fold}), gather(shares, Range{0, fold}));
  }

  Stated statement_;
  const Data& X_;
  const FitOptions& options_;
  ThreadLimit threads_;
  ResponseOf<Stated, Y> response_;
  Vector sample_weights_;
  Problem all_;
};

}  // namespace ridgeline::detail
