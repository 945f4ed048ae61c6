#pragma once

// What the kinds of inference share.

#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// `classical` takes all rows to have one noise. The others are White's sandwich: as it is, times n / (n - k), and with
/// each squared residual divided by 1 - its leverage, or by the square of that. `clustered` is the sandwich over the G
/// `groups` in the options of the fit, times G / (G - 1) and (n - 1) / (n - k). With `second_groups` too, it is the sum
/// of the sandwiches over each, less that over their pairs. `newey_west` is for rows in order of time whose noise is
/// correlated over a few `lags`, with Bartlett's weights and times n / (n - k).
enum class StandardErrors { classical, hc0, hc1, hc2, hc3, clustered, newey_west };

/// What a weight s says of a row: that it was seen s times, or that its noise has variance sigma^2 / s.
enum class Weighting { frequency, precision };

/// A level of an absorbed categorical that has no finite effect, as when all its counts are zero. Its rows are left
/// out.
struct DroppedLevel {
  Eigen::Index categorical;
  Eigen::Index level;  ///< -1 for the base level
  Eigen::Index rows;
};

}  // namespace ridgeline
