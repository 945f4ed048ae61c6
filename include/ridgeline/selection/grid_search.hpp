#pragma once

#include <ridgeline/selection/cross_validate.hpp>

namespace ridgeline {

/// `make(a, b, ...)` for each combination of values from the lists, with the last list varying fastest.
///
///     auto net = [](double a, double b) { return ridgeline::ElasticNet{.lambda = a, .l1_ratio = b}; };
///     auto nets = ridgeline::grid(net, std::vector{0.01, 0.1, 1.0}, std::vector{0.5, 1.0});
template <class Make, class First, class... Rest>
[[nodiscard]] auto grid(const Make& make, const std::vector<First>& first, const std::vector<Rest>&... rest) {
  std::vector<decltype(make(first[0], rest[0]...))> all;
  for (const First& value : first) {
    if constexpr (sizeof...(Rest) == 0) {
      all.push_back(make(value));
    } else {
      for (auto& one : grid([&](const Rest&... others) { return make(value, others...); }, rest...))
        all.push_back(std::move(one));
    }
  }
  return all;
}

/// What `grid_search` returns.
template <class Estimator, class Model>
struct GridSearch {
  /// For each candidate.
  std::vector<CrossValidation> results;
  /// The winner's place, its settings, and its fit to all rows.
  std::size_t best;
  Estimator estimator;
  Model model;
};

/// Cross-validates each candidate on the same splits. The best mean of the first metric wins, and the earliest of a
/// tie. By default that is `Metric::mean_loss`. A candidate is passed over if a fold's fit did not converge, or if the
/// metric is defined in fewer folds for it than for another.
template <class Estimator, class Data, class Y>
[[nodiscard]] auto grid_search(const std::vector<Estimator>& candidates, const Data& X, const Y& y,
                               const Folds& folds = 5, const ValidationOptions& options = {}) {
  if (candidates.empty()) detail::reject("there are no candidates");
  const Folds splits = Folds(detail::splits_of(detail::response_for<Estimator>(X, y), folds, options.groups))
                           .with_features(folds.features());
  std::vector<CrossValidation> results;
  results.reserve(candidates.size());
  std::shared_ptr<const detail::ModelLoss> loss;
  for (const Estimator& candidate : candidates)
    results.push_back(detail::validate(candidate, X, y, splits, options, &loss));
  const std::size_t best = detail::best_candidate(results);
  auto model = candidates[best].fit(X, y,
                                    {.weights = options.weights,
                                     .offset = options.offset,
                                     .groups = options.groups,
                                     .threads = options.threads,
                                     .warn = options.warn});
  return GridSearch<Estimator, decltype(model)>{std::move(results), best, candidates[best], std::move(model)};
}

}  // namespace ridgeline
