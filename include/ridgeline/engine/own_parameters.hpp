#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// What a loss has fitted besides the coefficients: thresholds, a baseline hazard, or the parameters of a user's loss.
struct OwnParameters {
  Vector values{};
  /// Only for a baseline hazard: a row with the stratum and the time of each value, in rising order. The values are the
  /// logarithms of the cumulative hazard at a score of zero.
  std::shared_ptr<const Matrix> times{};
};

}  // namespace ridgeline::detail
