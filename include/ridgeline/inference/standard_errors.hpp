#pragma once

// What the kinds of inference share.

#include <ridgeline/core/error.hpp>

namespace ridgeline {

/// `classical` takes all rows to have one noise. The others are White's sandwich: as it is, times n / (n - k), and with
/// each squared residual divided by 1 - its leverage, or by the square of that. `clustered` is the sandwich over the G
/// `groups` in the options of the fit, times G / (G - 1) and (n - 1) / (n - k).
enum class StandardErrors { classical, hc0, hc1, hc2, hc3, clustered };

/// What a weight s says of a row: that it was seen s times, or that its noise has variance sigma^2 / s.
enum class Weighting { frequency, precision };

/// A level of an absorbed categorical that has no finite effect, as when all its counts are zero. Its rows are left
/// out.
struct DroppedLevel {
  Eigen::Index categorical;
  Eigen::Index level;  ///< -1 for the base level
  Eigen::Index rows;
};

/// What inference throws if the data leave some coefficients open: their columns are constant, or are explained by the
/// others or by absorbed effects.
class RIDGELINE_DETAIL_VISIBLE UnidentifiedColumns : public InvalidArgument {
 public:
  UnidentifiedColumns(std::vector<MessagePart> parts, std::vector<Eigen::Index> columns)
      : InvalidArgument(std::move(parts)),
        columns_(std::make_shared<const std::vector<Eigen::Index>>(std::move(columns))) {}

  /// The columns of X to drop.
  [[nodiscard]] const std::vector<Eigen::Index>& columns() const { return *columns_; }

 private:
  std::shared_ptr<const std::vector<Eigen::Index>> columns_;  // shared, since copying an exception must not throw
};

}  // namespace ridgeline
