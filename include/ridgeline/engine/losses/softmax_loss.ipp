#pragma once

#include <ridgeline/losses/softmax_loss.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double OneRowForm<SoftmaxLoss>::differentiate(VectorMap z, Index target) {
  const double largest = z.maxCoeff();
  const double shortfall = largest - z[target];
  for (double& score : z) score = std::exp(score - largest);
  const double own = std::exchange(z[target], 0.0);
  const double others = z.sum();
  z[target] = -others;
  z *= 1 / (own + others);
  return shortfall == 0 ? std::log1p(others) : std::log(own + others) + shortfall;
}

RIDGELINE_INLINE Eigen::ArrayXd JointForm<SoftmaxLoss>::differentiate(Array& score, const Eigen::ArrayXd& target) {
  SoftmaxLoss::Terms<Array> terms(score, target);
  Eigen::ArrayXd values = terms.value();
  score = terms.derivative(target);
  return values;
}

}  // namespace ridgeline::detail
