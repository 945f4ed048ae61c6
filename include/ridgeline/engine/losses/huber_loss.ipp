#pragma once

#include <ridgeline/losses/huber_loss.hpp>

namespace ridgeline::detail {

/// Where exactly half of the weight lies on each side, it is midway between the two.
inline double weighted_median(const Vector& values, const Vector& weights) {
  std::vector<std::pair<double, double>> sorted(values.size());
  for (Index i = 0; i < values.size(); ++i) sorted[i] = {values[i], weights[i]};
  std::sort(sorted.begin(), sorted.end());
  const double half = weights.sum() / 2;
  const double rounding = 1e-12 * half;
  std::size_t at = 0;
  double below = sorted[0].second;
  while (below < half - rounding) below += sorted[++at].second;
  return below > half + rounding ? sorted[at].first : (sorted[at].first + sorted[at + 1].first) / 2;
}

/// 1.345 standard deviations keep 95% of the efficiency of least squares under normal noise (Huber, 1981).
inline double huber_delta(const Vector& scores, const Vector& targets, const Vector& weights, double current) {
  constexpr double median_size = 0.6745;  // of a standard normal variable
  const Vector sizes = (targets - scores).cwiseAbs();
  const double least = 1e-12 * weights.dot(scores.cwiseAbs()) / weights.sum();  // well above rounding
  const double delta = 1.345 * std::max(weighted_median(sizes, weights) / median_size, least);
  if (delta > 0) return delta;
  return sizes.maxCoeff() > 0 ? 1e-6 * weights.dot(sizes) / weights.sum() : current;
}

RIDGELINE_INLINE ScaleRule ScaleOf<HuberLoss>::rule() {
  const auto first = [](const Vector& targets, const Vector& weights) {
    return huber_delta(Vector::Constant(targets.size(), weighted_median(targets, weights)), targets, weights, 1);
  };
  return {"delta", "1.345 times the residuals' robust scale", first, huber_delta};
}

}  // namespace ridgeline::detail
