#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// log Gamma(x) - x log(x) + x, for x > 0, without the cancellation of that difference at a large x.
inline double log_gamma_excess(double x) {
  constexpr double large = 20;  // from there on, Stirling's series has 14 digits
  if (x < large) return std::log(std::tgamma(x)) - x * std::log(x) + x;
  const double square = 1 / (x * x);
  return std::log(2 * std::numbers::pi / x) / 2 +
         (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / x;
}

}  // namespace ridgeline::detail
