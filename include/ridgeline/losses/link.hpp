#pragma once

#include <ridgeline/losses/simplex.hpp>

namespace ridgeline {

/// How scores become a classifier's probabilities or, for `log` and `logistic`, a regressor's predictions. A loss names
/// it as `static constexpr Link link`.
enum class Link { none, logistic, softmax, sparsemax, log, probit, ordinal };

namespace detail {

/// log(1 + e^z), to full precision for any z. Eigen vectorizes `log` but not `log1p`, so the digits
/// that `1 + e` loses are added back.
template <class Derived>
typename Derived::PlainObject softplus(const Eigen::ArrayBase<Derived>& z) {
  using Plain = typename Derived::PlainObject;
  const Plain e = (-z.abs()).exp();
  const Plain sum = e + 1.0;
  return z.max(0.0) + sum.log() + (e - (sum - 1.0)) / sum;
}

/// 1 / (1 + e^-z)
template <class Derived>
typename Derived::PlainObject sigmoid(const Eigen::ArrayBase<Derived>& z) {
  return ((-z).exp() + 1.0).inverse();
}

/// The derivative of `sigmoid`, to full precision for any z.
template <class Derived>
typename Derived::PlainObject sigmoid_slope(const Eigen::ArrayBase<Derived>& z) {
  const typename Derived::PlainObject e = (-z.abs()).exp();
  return e / (e + 1.0).square();
}

/// The logarithm of the normal distribution function, and its first two derivatives, to full precision for any z.
double log_normal_cdf(double z);
std::array<double, 2> log_normal_slopes(double z);

/// Whether it turns one score into the probability of the second of two classes.
constexpr bool gives_share(Link link) { return link == Link::logistic || link == Link::probit; }
constexpr bool suits_regression(Link link) { return link == Link::none || link == Link::log || gives_share(link); }

/// The score at which it gives that probability.
double score_of_share(Link link, double share);

/// A regressor's prediction at this score.
inline double mean_at(Link link, double score) {
  if (link == Link::probit) return std::erfc(-score / std::numbers::sqrt2) / 2;
  return link == Link::none ? score : link == Link::log ? std::exp(score) : 1 / (1 + std::exp(-score));
}

template <class L>
inline constexpr Link link_of = Link::none;
template <class L>
  requires requires { L::link; }
inline constexpr Link link_of<L> = L::link;

/// The log-probability of each class, from scores with a row a sample. It uses the standard library's
/// `exp`, because Eigen's is inexact below 1e-308. Only the ordinal link has `thresholds`.
Matrix log_probabilities(Link link, const Matrix& scores, const Vector& thresholds = {});

Matrix probabilities(Link link, const Matrix& scores, const Vector& thresholds = {});

/// Of the class k among those that the thresholds part.
double log_probability_of_rank(Index k, double score, const Vector& thresholds);

/// The position of the likeliest of the classes between those, and the first of a tie.
Index likeliest_rank(double score, const Vector& thresholds);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/link.ipp>
#endif
