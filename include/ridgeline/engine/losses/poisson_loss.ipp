#pragma once

#include <ridgeline/losses/poisson_loss.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Eigen::ArrayXd JointForm<PoissonLoss>::differentiate(Eigen::ArrayXd& score,
                                                                      const Eigen::ArrayXd& target) {
  const Eigen::ArrayXd excess = log_ratio(score, target);
  score = score.exp() - target;
  return exp_remainder<Eigen::ArrayXd>(excess, target, score - target * excess);
}

}  // namespace ridgeline::detail
