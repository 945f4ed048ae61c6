#pragma once

#include <ridgeline/selection/ranking.hpp>

namespace ridgeline {
namespace detail {

/// A bin for each distinct prediction of the rows that have weight, from the lowest.
inline std::vector<RankedBin> tied_bins(const Vector& y, const Vector& predicted, const Vector& given_weights) {
  metric_weights(y.size(), predicted.size(), given_weights);
  check_finite("y", y);
  check_finite("predicted", predicted);
  const Vector weights = checked_weights(given_weights, y.size());
  Indices order = positive_entries(weights);
  std::ranges::sort(order, {}, [&](Index i) { return std::pair(predicted[i], i); });
  std::vector<RankedBin> bins;
  for (Index last = -1; const Index i : order) {
    if (last < 0 || predicted[i] != predicted[last]) bins.emplace_back();
    bins.back().weight += weights[i];
    bins.back().actual += weights[i] * y[i];
    bins.back().expected += weights[i] * predicted[i];
    last = i;
  }
  return bins;
}

inline double weight_of_bins(const std::vector<RankedBin>& bins) {
  return std::accumulate(bins.begin(), bins.end(), 0.0,
                         [](double sum, const RankedBin& bin) { return sum + bin.weight; });
}

/// The covariance of the targets with their rows' ranks, up to a factor.
inline double lorenz_area(const std::vector<RankedBin>& bins) {
  const double total = weight_of_bins(bins);
  double below = 0;
  double area = 0;
  for (const RankedBin& bin : bins) {
    area += bin.actual * ((below + bin.weight / 2) / total - 0.5);
    below += bin.weight;
  }
  return area;
}

}  // namespace detail

RIDGELINE_INLINE Score gini(const Eigen::VectorXd& y, const Eigen::VectorXd& predicted,
                            const Eigen::VectorXd& weights) {
  const double area = detail::lorenz_area(detail::tied_bins(y, predicted, weights));
  const std::vector<RankedBin> best = detail::tied_bins(y, y, weights);
  if (best.size() == 1) return Score::undefined("y is constant");
  return std::clamp(area / detail::lorenz_area(best), -1.0, 1.0);
}

RIDGELINE_INLINE std::vector<RankedBin> ranked_bins(const Eigen::VectorXd& y, const Eigen::VectorXd& predicted,
                                                    const Eigen::VectorXd& weights, int count) {
  detail::check_at_least("count", count, 1);
  const std::vector<RankedBin> ties = detail::tied_bins(y, predicted, weights);
  const double each = detail::weight_of_bins(ties) / count;
  std::vector<RankedBin> bins(1);
  for (const RankedBin& tie : ties) {
    for (double left = tie.weight; left > 0;) {
      RankedBin& bin = bins.back();
      const bool overflows = std::ssize(bins) < count && left > each - bin.weight;
      const double taken = overflows ? std::max(each - bin.weight, 0.0) : left;
      bin = {bin.weight + taken, bin.actual + tie.actual * (taken / tie.weight),
             bin.expected + tie.expected * (taken / tie.weight)};
      left -= taken;
      if (overflows) bins.emplace_back();
    }
  }
  return bins;
}

}  // namespace ridgeline
