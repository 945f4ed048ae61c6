#pragma once

#include <ridgeline/engine/selection/fold_loop.hpp>
#include <ridgeline/selection/cross_validate.hpp>

namespace ridgeline {
namespace detail {

RIDGELINE_INLINE Splits splits_of(const ErasedResponse& y, const Folds& folds, const Eigen::VectorXi& groups) {
  return splits_for(folds, y.targets.col(0), !y.classes.empty(), groups);
}

RIDGELINE_INLINE CrossValidation score_folds(const ErasedResponse& y, const Splits& splits,
                                             const ValidationOptions& options, bool is_search, FoldScorer scorer) {
  check_offset(options.offset, y.targets.rows());
  const Vector weights = checked_weights(options.weights, y.targets.rows());
  CrossValidation result{.metrics = options.metrics};
  if (result.metrics.empty() && !y.classes.empty()) result.metrics.push_back(Metric::accuracy);
  if (result.metrics.empty())
    result.metrics = {Metric::r_squared, Metric::mean_squared_error, Metric::mean_absolute_error};
  if (is_search && options.metrics.empty()) result.metrics.insert(result.metrics.begin(), Metric::mean_loss);
  result.scores.resize(result.metrics.size());
  for_splits(splits, weights, options.warn, 0, [&](Index, const Split& split, const Warn& warn) {
    check_all_trained(y, weights, split.train);
    const Fold fold{.rows = split,
                    .training = {.weights = gather(weights, split.train),
                                 .offset = entries_at(options.offset, split.train),
                                 .groups = entries_at(options.groups, split.train),
                                 .warn = warn},
                    .test_weights = gather(weights, split.test),
                    .test = {.offset = entries_at(options.offset, split.test)}};
    std::vector<Score> scores;
    result.reports.push_back(scorer(fold, result.metrics, scores));
    result.weights.push_back(fold.test_weights.sum());
    for (std::size_t m = 0; m < scores.size(); ++m) {
      // Over single rows, the mean F1 would be the recall.
      const bool is_lone_f1 = result.metrics[m] == Metric::f1 && split.test.size() == 1;
      result.scores[m].push_back(is_lone_f1 ? Score::undefined("a fold has only one row") : scores[m]);
    }
  });
  return result;
}

inline Index count_defined(const std::vector<Score>& scores) {
  return std::count_if(scores.begin(), scores.end(), std::mem_fn(&Score::is_defined));
}

RIDGELINE_INLINE std::size_t best_candidate(const std::vector<CrossValidation>& results) {
  std::vector<std::tuple<bool, Index, double>> merits;
  for (const CrossValidation& result : results) {
    const Index defined = count_defined(result.scores[0]);
    merits.emplace_back(defined > 0 && std::ranges::all_of(result.reports, is_success), defined,
                        defined == 0 ? 0.0 : (is_error(result.metrics[0]) ? -1 : 1) * result.mean().value());
  }
  const auto best = static_cast<std::size_t>(std::max_element(merits.begin(), merits.end()) - merits.begin());
  if (std::get<1>(merits[best]) == 0)
    reject(to_string(results[0].metrics[0]), " is undefined in every fold: ", results[0].mean().reason());
  return best;
}

inline Score statistic_of_folds(const CrossValidation& result, std::optional<Metric> metric,
                                double MeanAndError::* which) {
  const std::vector<Metric>& metrics = result.metrics;
  const auto found = metric ? std::find(metrics.begin(), metrics.end(), *metric) : metrics.begin();
  if (found == metrics.end()) reject("that metric was not among those asked for");
  const std::vector<Score>& folds = result.scores[found - metrics.begin()];
  std::vector<double> values;
  std::vector<double> shares;
  for (std::size_t k = 0; k < folds.size(); ++k) {
    if (!folds[k].is_defined()) continue;
    values.push_back(folds[k].value());
    shares.push_back(result.weights[k]);
  }
  if (values.empty()) return folds.at(0);
  const double value = summarize(as_vector(values), as_vector(shares)).*which;
  return std::isnan(value) ? Score::undefined("it needs two folds with finite scores") : Score(value);
}

}  // namespace detail

RIDGELINE_INLINE Score CrossValidation::mean(std::optional<Metric> metric) const {
  return detail::statistic_of_folds(*this, metric, &detail::MeanAndError::mean);
}

RIDGELINE_INLINE Score CrossValidation::standard_error(std::optional<Metric> metric) const {
  return detail::statistic_of_folds(*this, metric, &detail::MeanAndError::standard_error);
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const CrossValidation& result) {
  for (std::size_t m = 0; m < result.metrics.size(); ++m) {
    const Metric metric = result.metrics[m];
    out << to_string(metric) << ": " << result.mean(metric);
    if (result.standard_error(metric).is_defined()) out << " +- " << result.standard_error(metric);
    const Eigen::Index missing = std::ssize(result.scores[m]) - detail::count_defined(result.scores[m]);
    if (missing > 0) out << ", undefined in " << missing << " of " << result.weights.size() << " folds";
    out << '\n';
  }
  return out;
}

}  // namespace ridgeline
