#pragma once

// How well predictions put rows in order. For counts with an exposure, give rates, and the exposures as weights.

#include <ridgeline/selection/metrics.hpp>

namespace ridgeline {

/// Some rows' total weight, and the weighted sums of their targets and of their predictions.
struct RankedBin {
  double weight = 0;
  double actual = 0;
  double expected = 0;
};

/// Gini's index: the area between the diagonal and the Lorenz curve of y in the order of the predictions, over that in
/// y's own order. It is 1 for the best order and about 0 for a random one. For a y of 0 and 1, it is 2 AUC - 1.
[[nodiscard]] Score gini(const Eigen::VectorXd& y, const Eigen::VectorXd& predicted,
                         const Eigen::VectorXd& weights = {});

/// Actual against expected, in bins of equal weight from the lowest predictions up. Rows with the same prediction are
/// shared evenly among the bins that they span.
[[nodiscard]] std::vector<RankedBin> ranked_bins(const Eigen::VectorXd& y, const Eigen::VectorXd& predicted,
                                                 const Eigen::VectorXd& weights = {}, int count = 10);

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/ranking.ipp>
#endif
