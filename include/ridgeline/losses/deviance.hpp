#pragma once

// Half unit deviances, in forms that keep their digits in a close fit. The textbook's forms subtract terms of the size
// of the target, and a relative tolerance could not be met on large counts.

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline::detail {

/// `size` (e^x - 1 - x) by its series where x is small, and `plain`, which is the same number, elsewhere.
template <class Plain>
Plain exp_remainder(const Plain& x, const auto& size, const Plain& plain) {
  constexpr double radius = 0.125;  // within it, ten terms give all the digits
  const Plain t = x.max(-radius).min(radius);
  const auto high =
      1 + t * (1.0 / 7) * (1 + t * (1.0 / 8) * (1 + t * (1.0 / 9) * (1 + t * (1.0 / 10) * (1 + t * (1.0 / 11)))));
  Plain series = size * t.square() * 0.5 *
                 (1 + t * (1.0 / 3) * (1 + t * (1.0 / 4) * (1 + t * (1.0 / 5) * (1 + t * (1.0 / 6) * high))));
  // A loop, since Eigen's `select` branches, and which rows are near is unpredictable.
  for (Index i = 0; i < x.size(); ++i) series(i) = std::array{plain(i), series(i)}[t(i) == x(i) ? 1 : 0];
  return series;
}

/// e^x - 1 - x
template <class Derived, class Plain = typename Derived::PlainObject>
Plain exp_remainder(const Eigen::ArrayBase<Derived>& x) {
  const Plain own = x;
  return exp_remainder<Plain>(own, 1.0, own.exp() - 1 - own);
}

/// log(mean / y), which is finite also where y is zero.
template <class Derived>
typename Derived::PlainObject log_ratio(const Eigen::ArrayBase<Derived>& log_mean, const auto& y) {
  return log_mean - y.max(std::numeric_limits<double>::min()).log();
}

/// mean - y - y log(mean / y)
template <class Derived, class Plain = typename Derived::PlainObject>
Plain poisson_deviance(const Eigen::ArrayBase<Derived>& log_mean, const auto& y) {
  const Plain excess = log_ratio(log_mean, y);
  return exp_remainder<Plain>(excess, y, log_mean.exp() - y * (1 + excess));
}

/// y log(y / p) + (1 - y) log((1 - y) / (1 - p)), where p has these `log_odds`, and `rest` is 1 - y.
template <class Derived, class Plain = typename Derived::PlainObject>
Plain binomial_deviance(const Eigen::ArrayBase<Derived>& log_odds, const Plain& y, const Plain& rest) {
  const Plain tail = softplus(Plain(-log_odds.abs()));
  return poisson_deviance(Plain(log_odds.min(0.0) - tail), y) +
         poisson_deviance(Plain(-log_odds.max(0.0) - tail), rest);
}

/// log Gamma(x) - x log(x) + x, for x > 0, without the cancellation of that difference at a large x.
inline double log_gamma_excess(double x) {
  constexpr double large = 20;  // from there on, Stirling's series has 14 digits
  if (x < large) return std::log(std::tgamma(x)) - x * std::log(x) + x;
  const double square = 1 / (x * x);
  return std::log(2 * std::numbers::pi / x) / 2 +
         (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / x;
}

/// The same for log(x!). In the likelihood of a count at its own mean, the terms that these leave out cancel.
inline double log_factorial_excess(double x) { return x > 0 ? log_gamma_excess(x) + std::log(x) : 0.0; }

/// The `margin` of a loss that falls forever only as the mean of a zero target goes to zero.
auto margin_of_counts(const auto& direction, const auto& target) {
  return (target > 0).select(-direction.abs(), -direction);
}

}  // namespace ridgeline::detail
