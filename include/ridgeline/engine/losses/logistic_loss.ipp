#pragma once

#include <ridgeline/losses/logistic_loss.hpp>

namespace ridgeline::detail {

/// As `softplus`, whose exponential and quotient also give the derivative.
RIDGELINE_INLINE Eigen::ArrayXd JointForm<LogisticLoss>::differentiate(Eigen::ArrayXd& score,
                                                                       const Eigen::ArrayXd& target) {
  const Eigen::ArrayXd miss = (-target * score).max(0.0);
  const Eigen::ArrayXd e = (-score.abs()).exp();
  const Eigen::ArrayXd sum = e + 1.0;
  const Eigen::ArrayXd share = sum.inverse();
  // The numerator is 1 on the wrong side and e on the right. Eigen's `select` would branch.
  score = -target * e.max((1e300 * miss).min(1.0)) * share;
  return miss + sum.log() + (e - (sum - 1.0)) * share;
}

}  // namespace ridgeline::detail
