#pragma once

#include <ridgeline/selection/score.hpp>
#include <ridgeline/selection/train_test_split.hpp>

namespace ridgeline {

/// The last argument of `cross_validate` and of `grid_search`.
struct ValidationOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for R^2, the squared error and the absolute error; or for a classifier, the accuracy; or for a
  /// Cox model, the concordance and the mean loss.
  std::vector<Metric> metrics{};
  /// They count in fitting and in scoring.
  Eigen::VectorXd weights{};
  /// Added to each row's score, in fitting and in scoring.
  Eigen::VectorXd offset{};
  /// With them, a number of folds means `GroupKFold`, and folds that part a group are refused. Each fit gets those of
  /// its own rows.
  Eigen::VectorXi groups{};
  /// The class that precision, recall and F1 are about; see `score`.
  PositiveClass positive{};
  int threads = 0;
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

/// The scores of each fold.
struct CrossValidation {
  std::vector<Metric> metrics{};
  /// For each metric, a score for each fold.
  std::vector<std::vector<Score>> scores{};
  /// Each fold's test weight, and the report of its fit.
  std::vector<double> weights{};
  std::vector<Report> reports{};

  /// Over the folds where the metric is defined, by their weights. By default, of the first metric.
  [[nodiscard]] Score mean(std::optional<Metric> metric = {}) const;
  [[nodiscard]] Score standard_error(std::optional<Metric> metric = {}) const;

  /// A line for each metric.
  friend std::ostream& operator<<(std::ostream& out, const CrossValidation& result);
};

namespace detail {

/// One split, with the options of its training rows and of its test rows.
struct Fold {
  const Split& rows;
  FitOptions training;
  Vector test_weights;
  PredictOptions test;
};

/// Fits a fold's training rows, adds a score for each metric to the list, and returns the fit's report.
using FoldScorer = FunctionRef<Report(const Fold&, const std::vector<Metric>&, std::vector<Score>&)>;

CrossValidation score_folds(const ErasedResponse& y, const Splits& splits, const ValidationOptions& options,
                            bool is_search, FoldScorer scorer);

template <class Estimator, class Data, class Y>
concept Classifies = requires(const Estimator& estimator, const Data& X, const Y& y) {
  { estimator.fit(take_rows(X, {}), take_rows(y, {}), FitOptions{}) } -> Classifier;
};

/// `y`, checked, as labels or as numbers: whichever the estimator takes it for.
template <class Estimator, class Data, class Y>
ErasedResponse response_for(const Data& X, const Y& y) {
  check_rows("y", count_rows(y), count_rows(X));
  if constexpr (Classifies<Estimator, Data, Y>) {
    auto response = encode_labels(y, count_rows(X));
    return erased_response(std::move(response.targets), response.classes);
  } else {
    return {checked_targets(y, count_rows(X))};
  }
}

Splits splits_of(const ErasedResponse& y, const Folds& folds, const Eigen::VectorXi& groups);

/// The place of the winner of a `grid_search`.
std::size_t best_candidate(const std::vector<CrossValidation>& results);

/// In a search, `common_loss` is not null. It receives the loss of the first model, by which all are then judged: a
/// setting of the loss itself, such as a smaller delta, would else win by shrinking the yardstick.
template <class Estimator, class Data, class Y>
CrossValidation validate(const Estimator& estimator, const Data& X, const Y& y, const Folds& folds,
                         ValidationOptions options, std::shared_ptr<const ModelLoss>* common_loss) {
  if (std::same_as<Y, Survival> && options.metrics.empty()) {
    options.metrics = {Metric::concordance, Metric::mean_loss};
    if (common_loss != nullptr) std::swap(options.metrics[0], options.metrics[1]);
  }
  const ThreadLimit threads(options.threads);
  const ErasedResponse response = response_for<Estimator>(X, y);
  const Splits splits = splits_of(response, folds, options.groups);
  if constexpr (DesignMatrix<Data>) check_fit_input(X, {});  // here, while a message can give the user's row numbers
  const auto scorer = [&](const Fold& fold, const std::vector<Metric>& metrics, std::vector<Score>& scores) -> Report {
    const std::any made = folds.features() ? folds.features()(fold.rows) : std::any();
    const Data* own = made.has_value() ? std::any_cast<Data>(&made) : &X;
    if (own == nullptr || count_rows(*own) != count_rows(X))
      reject("a split's features must have the type and the rows of X");
    const auto model = estimator.fit(take_rows(*own, fold.rows.train), take_rows(y, fold.rows.train), fold.training);
    if constexpr (std::same_as<Y, Survival>) {
      const PredictOptions all{.offset = options.offset};
      const Vector z = model.linear_predictor(*own, all);
      for (const Metric metric : metrics) {
        check_metric_suits(metric, false, true);
        scores.push_back(score_survival(y, z, {metric, options.weights, all, options.positive, nullptr}, &fold.rows));
      }
      return model.report();
    }
    const auto X_test = take_rows(*own, fold.rows.test);
    const auto y_test = take_rows(y, fold.rows.test);
    if (common_loss != nullptr && *common_loss == nullptr) *common_loss = loss_of(model);
    const auto loss = common_loss != nullptr ? *common_loss : loss_of(model);
    for (const Metric metric : metrics)
      scores.push_back(
          score_model(model, X_test, y_test, {metric, fold.test_weights, fold.test, options.positive, loss.get()}));
    return model.report();
  };
  return score_folds(response, splits, options, common_loss != nullptr, scorer);
}

}  // namespace detail

/// Fits a copy of each split's training rows, and scores its test rows. A `Pipeline` refits every step.
///
///     std::cout << ridgeline::cross_validate(ridgeline::Ridge{}, X, y, ridgeline::KFold{.folds = 10});
template <class Estimator, class Data, class Y>
[[nodiscard]] CrossValidation cross_validate(const Estimator& estimator, const Data& X, const Y& y,
                                             const Folds& folds = 5, const ValidationOptions& options = {}) {
  return detail::validate(estimator, X, y, folds, options, nullptr);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/cross_validate.ipp>
#endif
