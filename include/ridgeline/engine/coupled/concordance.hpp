#pragma once

#include <ridgeline/engine/coupled/risk_sets.hpp>

namespace ridgeline::detail {

/// Weights at ranks, and their sums below any rank in logarithmic time (Fenwick, 1994).
class RankTotals {
 public:
  explicit RankTotals(Index ranks) : sums_(Vector::Zero(ranks + 1)) {}

  void add(Index rank, double weight) {
    for (auto at = static_cast<std::size_t>(rank + 1); std::cmp_less(at, sums_.size()); at += at & (~at + 1))
      sums_[static_cast<Index>(at)] += weight;
  }

  [[nodiscard]] double below(Index rank) const {
    double sum = 0;
    for (auto at = static_cast<std::size_t>(rank); at > 0; at &= at - 1) sum += sums_[static_cast<Index>(at)];
    return sum;
  }

 private:
  Vector sums_;
};

/// Harrell's index: of the pairs of an event and a row that is at risk then but has none, the share in which the event
/// has the higher score. Equal scores count half, and a pair weighs the product of its rows' weights.
inline double concordance_of(const RiskSets& sets, const Vector& weights, const Vector& scores) {
  const Index n = scores.size();
  std::vector<std::pair<double, Index>> sorted(n);
  for (Index i = 0; i < n; ++i) sorted[i] = {scores[i], i};
  std::sort(sorted.begin(), sorted.end());
  // In the order of the scores, it keeps for each time the weight of the earlier rows that are at risk.
  RankTotals passed(sets.count() + 1);
  const auto pass = [&](Index i) {
    if (sets.first[i] == sets.end[i]) return;
    passed.add(sets.first[i], weights[i]);
    passed.add(sets.end[i], -weights[i]);
  };
  const auto pairs_of = [&](Index i) {
    return sets.links[0][i] < sets.count() ? weights[i] * passed.below(sets.end[i] + 1) : 0.0;
  };
  double right = 0;
  for (Index first = 0, end = 0; first < n; first = end) {
    for (; end < n && sorted[end].first == sorted[first].first; ++end) right += pairs_of(sorted[end].second) / 2;
    for (Index at = first; at < end; ++at) pass(sorted[at].second);
    for (Index at = first; at < end; ++at) right += pairs_of(sorted[at].second) / 2;
  }
  double all = 0;
  for (const Index i : sets.events) all += pairs_of(i);
  return sets.nodes() > sets.count() ? std::clamp(right / all, 0.0, 1.0) : std::nan("");
}

}  // namespace ridgeline::detail
