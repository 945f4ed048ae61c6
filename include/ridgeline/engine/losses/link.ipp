#pragma once

#include <ridgeline/losses/link.hpp>

namespace ridgeline::detail {

/// phi(x) / Phi(-x) - x, for x >= 5, by Laplace's continued fraction.
inline double normal_hazard_excess(double x) {
  double tail = 0;
  for (int k = 30; k > 0; --k) tail = k / (x + tail);
  return tail;
}

inline constexpr double log_root_two_pi = 0.91893853320467274178;

RIDGELINE_INLINE double log_normal_cdf(double z) {
  if (z < -5) return -z * z / 2 - log_root_two_pi - std::log(normal_hazard_excess(-z) - z);
  const double tail = mean_at(Link::probit, -std::abs(z));
  return z < 0 ? std::log(tail) : std::log1p(-tail);
}

RIDGELINE_INLINE std::array<double, 2> log_normal_slopes(double z) {
  if (z < -5) {
    const double excess = normal_hazard_excess(-z);
    return {excess - z, (z - excess) * excess};
  }
  const double slope = std::exp(-z * z / 2 - log_root_two_pi) / mean_at(Link::probit, z);
  return {slope, -slope * (slope + z)};
}

RIDGELINE_INLINE double score_of_share(Link link, double share) {
  if (link != Link::probit || share == 0 || share == 1 || share == 0.5) return std::log(share / (1 - share));
  // Newton's method on a concave function, in the lower tail.
  const double goal = std::log(std::min(share, 1 - share));
  double z = -std::sqrt(-2 * goal);
  for (int step = 0; step < 12; ++step) z += (goal - log_normal_cdf(z)) / log_normal_slopes(z)[0];
  return share < 0.5 ? z : -z;
}

inline double log_sigmoid(double z) { return std::min(z, 0.0) - std::log1p(std::exp(-std::abs(z))); }

RIDGELINE_INLINE double log_probability_of_rank(Index k, double score, const Vector& thresholds) {
  const double below = k > 0 ? thresholds[k - 1] : -infinity;
  const double above = k < thresholds.size() ? thresholds[k] : infinity;
  return log_sigmoid(score - below) + log_sigmoid(above - score) + std::log(-std::expm1(below - above));
}

RIDGELINE_INLINE Index likeliest_rank(double score, const Vector& thresholds) {
  Index winner = 0;
  double best = -infinity;
  for (Index k = 0; k <= thresholds.size(); ++k) {
    const double own = log_probability_of_rank(k, score, thresholds);
    if (own > best) std::tie(winner, best) = std::pair(k, own);
  }
  return winner;
}

RIDGELINE_INLINE Matrix log_probabilities(Link link, const Matrix& scores, const Vector& thresholds) {
  if (link == Link::none) reject("this model's loss defines no probabilities: use decision_function");
  if (link == Link::ordinal) {
    Matrix logs(scores.rows(), thresholds.size() + 1);
    for (Index k = 0; k < logs.cols(); ++k) {
      for (Index i = 0; i < logs.rows(); ++i) logs(i, k) = log_probability_of_rank(k, scores(i), thresholds);
    }
    return logs;
  }
  if (!gives_share(link)) {
    Matrix mapped = scores;
    map_rows(flat(mapped), mapped.rows(), link == Link::softmax ? &shifted_log_softmax : &shifted_sparsemax);
    for (Index i = 0; link == Link::sparsemax && i < mapped.size(); ++i) mapped(i) = std::log(mapped(i));
    return mapped;
  }
  Matrix logs(scores.rows(), 2);
  for (Index i = 0; i < scores.rows(); ++i) {
    const double tail = std::log1p(std::exp(-std::abs(scores(i))));
    for (const int k : {0, 1}) {
      const double z = k == 1 ? scores(i) : -scores(i);
      logs(i, k) = link == Link::probit ? log_normal_cdf(z) : std::min(z, 0.0) - tail;
    }
  }
  return logs;
}

RIDGELINE_INLINE Matrix probabilities(Link link, const Matrix& scores, const Vector& thresholds) {
  if (link == Link::softmax || link == Link::sparsemax) {
    Matrix mapped = scores;
    map_rows(flat(mapped), mapped.rows(), link == Link::softmax ? &shifted_softmax : &shifted_sparsemax);
    return mapped;
  }
  Matrix p = log_probabilities(link, scores, thresholds);
  for (Index i = 0; i < p.size(); ++i) p(i) = std::exp(p(i));
  return p;
}

}  // namespace ridgeline::detail
