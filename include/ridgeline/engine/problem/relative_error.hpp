#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// The size that `Auto`'s tolerance is relative to.
inline double objective_scale(double value, double null_value) {
  constexpr double least_share = 1e-6;  // a perfect fit has value zero, and still needs a scale
  return std::max(std::abs(value), least_share * std::abs(null_value));
}

/// A bound on the distance to the minimum, as the number that is compared with the tolerance.
inline double relative_error(double error, double value, double null_value) {
  return error <= 0 ? 0.0 : error / objective_scale(value, null_value);
}

}  // namespace ridgeline::detail
