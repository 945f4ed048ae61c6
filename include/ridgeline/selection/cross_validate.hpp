#pragma once

#include <ridgeline/core/class_weights.hpp>

#include <ridgeline/selection/score.hpp>
#include <ridgeline/selection/train_test_split.hpp>

namespace ridgeline {

struct ValidationOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// Empty for R^2, the squared error and the absolute error; or for a classifier, the accuracy.
  std::vector<Metric> metrics{};
  /// They count in fitting and in scoring.
  Eigen::VectorXd weights{};
  /// Added to each row's score, in fitting and in scoring.
  Eigen::VectorXd offset{};
  /// With them, a number of folds means `GroupKFold`. Each fit gets those of its own rows.
  Eigen::VectorXi groups{};
  int threads = 0;
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

namespace detail {

struct MeanAndError {
  double mean;
  double standard_error;
};

/// Of at least one value. With one, the error is NaN.
inline MeanAndError summarize(const Vector& values, const Vector& weights) {
  const double mean = values.dot(weights) / weights.sum();
  const Vector centred = values.array() - mean;
  const double variance = centred.cwiseAbs2().dot(weights) / weights.sum();
  return {mean, values.size() > 1 ? std::sqrt(variance / static_cast<double>(values.size() - 1)) : std::nan("")};
}

/// Runs `body(split, warn)` on split `k`, and names the fold in errors and warnings. Returns false, and does nothing,
/// if its test rows have no weight.
inline bool run_split(const Splits& splits, Index k, const Vector& weights, const Warn& warn,
                      FunctionRef<void(const Split&, const Warn&)> body) {
  const Split split = splits[k];
  if (gather(weights, split.test).sum() == 0) return false;
  try {
    body(split, [&](const Message& message) {
      if (warn) warn(compose("in fold ", k, ", ", message));
    });
  } catch (const InvalidArgument& error) {
    reject("in fold ", k, ", ", error.what());
  } catch (const ParseError& error) {
    fail_to_parse("in fold ", k, ", ", error.what());
  }
  return true;
}

/// Runs `body(k, split, warn)` like that on each split. The first `together` of them share the threads, a fold each.
/// Their warnings and errors still reach the calling thread, in the order of the folds.
inline void for_splits(const Splits& splits, const Vector& weights, const Warn& warn, Index together,
                       FunctionRef<void(Index, const Split&, const Warn&)> body) {
  check_rows("the list of folds", splits.rows(), weights.size());
  std::atomic<bool> any = false;
  const auto run = [&](Index k, const Warn& told) {
    if (run_split(splits, k, weights, told, [&](const Split& split, const Warn& own) { body(k, split, own); }))
      any = true;
  };
  std::vector<std::vector<Message>> warnings(together);
  std::vector<std::exception_ptr> errors(together);
  constexpr Index cost_of_fold = 1 << 20;  // always worth a thread
  parallel_tasks(together, cost_of_fold, [&](Index k) {
    try {
      run(k, [&](const Message& message) { warnings[k].push_back(message); });
    } catch (...) {
      errors[k] = std::current_exception();
    }
  });
  for (Index k = 0; k < together; ++k) {
    for (const Message& message : warnings[k]) {
      if (warn) warn(message);
    }
    if (errors[k]) std::rethrow_exception(errors[k]);
  }
  for (Index k = together; k < splits.size(); ++k) run(k, warn);
  if (!any) reject("no fold has a test row with weight");
}

/// The classes are fixed before splitting, so that no fold fits a model of fewer.
template <class Label>
void check_all_trained(const Response<Label>& y, const Vector& weights, const Indices& train) {
  const Vector totals = class_totals(gather_rows(y.targets, train), gather(weights, train), std::ssize(y.classes));
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] > 0) continue;
    reject("no training row is of class ", describe_label<Label>(y.classes[k], k), ": ",
           advising("folds", "use stratified folds, and at least two rows a class"));
  }
}

template <class Estimator, class Data, class Y>
concept Classifies = requires(const Estimator& estimator, const Data& X, const Y& y) {
  { estimator.fit(take_rows(X, {}), take_rows(y, {}), FitOptions{}) } -> Classifier;
};

/// Checks `y`, which is labels if `of_classes`, and splits it.
template <bool of_classes, class Y>
Splits checked_splits(const Folds& folds, const Y& y, Index rows, const Eigen::VectorXi& groups) {
  check_rows("y", count_rows(y), rows);
  if constexpr (of_classes)
    return splits_for(folds, encode_labels(y, rows).targets.col(0), true, groups);
  else
    return splits_for(folds, checked_targets(y, rows).col(0), false, groups);
}

}  // namespace detail

/// The scores of each fold.
struct CrossValidation {
  std::vector<Metric> metrics{};
  /// For each metric, a score for each fold.
  std::vector<std::vector<Score>> scores{};
  /// Each fold's test weight, and the report of its fit.
  std::vector<double> weights{};
  std::vector<Report> reports{};

  /// Over the folds where the metric is defined, by their weights. By default, of the first metric.
  [[nodiscard]] Score mean(std::optional<Metric> metric = {}) const {
    return statistic(metric, &detail::MeanAndError::mean);
  }
  [[nodiscard]] Score standard_error(std::optional<Metric> metric = {}) const {
    return statistic(metric, &detail::MeanAndError::standard_error);
  }

  /// A line for each metric.
  friend std::ostream& operator<<(std::ostream& out, const CrossValidation& result) {
    for (std::size_t m = 0; m < result.metrics.size(); ++m) {
      const Metric metric = result.metrics[m];
      out << to_string(metric) << ": " << result.mean(metric);
      if (result.standard_error(metric).is_defined()) out << " +- " << result.standard_error(metric);
      const auto missing = std::count_if(result.scores[m].begin(), result.scores[m].end(),
                                         [](const Score& s) { return !s.is_defined(); });
      if (missing > 0) out << ", undefined in " << missing << " of " << result.weights.size() << " folds";
      out << '\n';
    }
    return out;
  }

 private:
  [[nodiscard]] Score statistic(std::optional<Metric> metric, double detail::MeanAndError::* which) const {
    const auto found = metric ? std::find(metrics.begin(), metrics.end(), *metric) : metrics.begin();
    if (found == metrics.end()) detail::reject("that metric was not among those asked for");
    const std::vector<Score>& folds = scores[found - metrics.begin()];
    std::vector<double> values;
    std::vector<double> shares;
    for (std::size_t k = 0; k < folds.size(); ++k) {
      if (!folds[k].is_defined()) continue;
      values.push_back(folds[k].value());
      shares.push_back(weights[k]);
    }
    if (values.empty()) return folds.at(0);
    const double value = detail::summarize(detail::as_vector(values), detail::as_vector(shares)).*which;
    return std::isnan(value) ? Score::undefined("it needs two folds with finite scores") : Score(value);
  }
};

/// Fits a copy of each split's training rows, and scores its test rows. A `Pipeline` refits every step.
///
///     std::cout << ridgeline::cross_validate(ridgeline::Ridge{}, X, y, ridgeline::KFold{.folds = 10});
template <class Estimator, class Data, class Y>
[[nodiscard]] CrossValidation cross_validate(const Estimator& estimator, const Data& X, const Y& y,
                                             const Folds& folds = 5, const ValidationOptions& options = {}) {
  using namespace detail;
  constexpr bool classifies = Classifies<Estimator, Data, Y>;
  const ThreadLimit threads(options.threads);
  const Index n = count_rows(X);
  const Splits splits = checked_splits<classifies>(folds, y, n, options.groups);
  warn_if_groups_leak(splits, options.groups, options.warn);
  check_offset(options.offset, n);
  const Vector weights = checked_weights(options.weights, n);
  if constexpr (DesignMatrix<Data>) check_fit_input(X, {});  // here, while a message can give the user's row numbers
  CrossValidation result{.metrics = options.metrics};
  if (result.metrics.empty() && classifies) result.metrics.push_back(Metric::accuracy);
  if (result.metrics.empty())
    result.metrics = {Metric::r_squared, Metric::mean_squared_error, Metric::mean_absolute_error};
  result.scores.resize(result.metrics.size());
  for_splits(splits, weights, options.warn, 0, [&](Index, const Split& split, const Warn& warn) {
    if constexpr (classifies) check_all_trained(encode_labels(y, n), weights, split.train);
    const auto model = estimator.fit(take_rows(X, split.train), take_rows(y, split.train),
                                     {.weights = gather(weights, split.train),
                                      .offset = entries_at(options.offset, split.train),
                                      .groups = entries_at(options.groups, split.train),
                                      .warn = warn});
    const PredictOptions test_offset{.offset = entries_at(options.offset, split.test)};
    const auto X_test = take_rows(X, split.test);
    const Vector test_weights = gather(weights, split.test);
    for (std::size_t m = 0; m < result.metrics.size(); ++m) {
      // Over single rows, the mean F1 would be the recall.
      result.scores[m].push_back(
          result.metrics[m] == Metric::f1 && split.test.size() == 1
              ? Score::undefined("a fold has only one row")
              : score(model, X_test, take_rows(y, split.test), result.metrics[m], test_weights, test_offset));
    }
    result.weights.push_back(test_weights.sum());
    result.reports.push_back(model.report());
  });
  return result;
}

}  // namespace ridgeline
