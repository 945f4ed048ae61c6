#pragma once

#include <ridgeline/engine/checks.hpp>
#include <unsupported/Eigen/SpecialFunctions>

namespace ridgeline::detail {

/// P(F > f) for Fisher's distribution.
inline double f_tail(double f, double above, double below) {
  if (!(f < infinity)) return f == infinity ? 0.0 : f;
  return Eigen::numext::betainc(below / 2, above / 2, below / (below + above * std::max(f, 0.0)));
}

/// P(C > c) for the chi-square distribution.
inline double chi_square_tail(double c, double freedom) {
  if (freedom < 20000) return c < infinity ? Eigen::numext::igammac(freedom / 2, c / 2) : 0.0;
  // The series would take too long. The cube root is then normal to five digits (Wilson and Hilferty, 1931).
  const double variance = 2 / (9 * freedom);
  return std::erfc((std::cbrt(c / freedom) - 1 + variance) / std::sqrt(2 * variance)) / 2;
}

/// P(|T| > |t|) for Student's distribution, which with infinite `freedom` is the normal one.
inline double two_tails(double t, double freedom) {
  constexpr double normal_enough = 1e9;  // beyond it the beta function loses more than the normal tail is off
  return freedom > normal_enough ? std::erfc(std::abs(t) / std::numbers::sqrt2) : f_tail(t * t, 1, freedom);
}

/// The t for which P(|T| < t) is `level`, by bisection.
inline double critical_value(double level, double freedom) {
  if (!(level > 0 && level < 1)) reject(at_setting("level"), " must be between 0 and 1, got ", level);
  double low = -40;  // logarithms
  double high = 300;
  for (int bit = 0; bit < 64; ++bit)
    (two_tails(std::exp((low + high) / 2), freedom) > 1 - level ? low : high) = (low + high) / 2;
  return std::exp(high);
}

}  // namespace ridgeline::detail
