#pragma once

#include <ridgeline/losses/tweedie_loss.hpp>

namespace ridgeline {

/// An amount is the sum of a Poisson number of Gamma claims. Its density is a series over that number, of which only
/// the terms near its mean count (Dunn and Smyth, 2005).
RIDGELINE_INLINE double TweedieLoss::saturated_log_likelihood(double target, double weight, double dispersion) const {
  using namespace detail;
  if (target == 0) return 0;
  if (power == 1) return -weight * (log_factorial_excess(target / dispersion) + std::log(dispersion));
  const double precision = std::pow(target, 2 - power) / dispersion;
  constexpr double nearly_gamma = 2000;  // claims; the Gamma density of the same variance then has 4 digits
  if (precision >= nearly_gamma * (2 - power)) return -weight * (log_gamma_excess(precision) + std::log(target));
  const double mean = precision / (2 - power);
  const double shape = (2 - power) / (power - 1);
  const auto log_term = [&](double claims) {
    return -(1 + shape) * (mean - claims + claims * std::log(claims / mean)) - log_factorial_excess(claims) -
           log_gamma_excess(claims * shape);
  };
  const double below = std::max(std::floor(mean), 1.0);
  const double top = log_term(below) >= log_term(below + 1) ? below : below + 1;
  const double largest = log_term(top);
  double sum = 1;
  for (const double side : {-1.0, 1.0}) {
    double term = 1;
    for (int k = 1; term > 1e-12 && top + side * k >= 1; ++k)
      sum += term = std::exp(log_term(top + side * k) - largest);
  }
  return weight * (largest + std::log(sum / target));
}

}  // namespace ridgeline
