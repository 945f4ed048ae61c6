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
  const Plain small_x = x.max(-radius).min(radius);
  Plain series = small_x / 11 + 1;
  for (int order = 10; order > 2; --order) series = series * small_x * (1.0 / order) + 1;
  series *= size * small_x.square() / 2;
  return (small_x == x).select(series, plain);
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

/// The `margin` of a loss that falls forever only as the mean of a zero target goes to zero.
auto margin_of_counts(const auto& direction, const auto& target) {
  return (target > 0).select(-direction.abs(), -direction);
}

}  // namespace ridgeline::detail
