#pragma once

#include <ridgeline/engine/linalg/falling_root.hpp>

#include <ridgeline/losses/negative_binomial_loss.hpp>
#include <unsupported/Eigen/SpecialFunctions>

namespace ridgeline::detail {

/// digamma(x) - log(x), without the cancellation of that difference at a large x.
inline double digamma_less_log(double x) {
  if (x < 100) return Eigen::numext::digamma(x) - std::log(x);
  const double square = 1 / (x * x);
  return -0.5 / x - square * (1.0 / 12 - square * (1.0 / 120 - square / 252));
}

/// The theta of greatest likelihood at the means exp(scores). Counts that vary no more than Poisson's get one so large
/// that it adds a millionth to their variance.
inline double likeliest_theta(const Vector& scores, const Vector& counts, const Vector& weights, double current) {
  const Vector means = scores.array().exp();
  const auto slope = [&](double log_theta) {
    const double theta = std::exp(log_theta);
    const double at_zero = digamma_less_log(theta);
    double sum = 0;
    for (Index i = 0; i < counts.size(); ++i) {
      const double excess = (counts[i] - means[i]) / (theta + means[i]);
      const double log_ratio = excess > -0.5 ? std::log1p(excess) : std::log((theta + counts[i]) / (theta + means[i]));
      sum += weights[i] * (digamma_less_log(counts[i] + theta) - at_zero + (log_ratio - excess));
    }
    return theta * sum / weights.sum();
  };
  const double most = 1e6 * std::max(1.0, weights.dot(counts) / weights.sum());
  return std::exp(falling_root(slope, std::log(current), std::log(1e-8), std::log(most), 1e-10));
}

RIDGELINE_INLINE ScaleRule ScaleOf<NegativeBinomialLoss>::rule() {
  return {"theta", "by maximum likelihood", [](const Vector&, const Vector&) { return 1.0; }, likeliest_theta};
}

}  // namespace ridgeline::detail
