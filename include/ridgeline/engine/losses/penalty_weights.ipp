#pragma once

#include <ridgeline/engine/penalty_weights.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE bool Box::holds_zero() const {
  for (Index j = 0; j < lower.size(); ++j) {
    if (lower[j] > 0 || upper[j] < 0) return false;
  }
  return true;
}

RIDGELINE_INLINE void reject_scalar_prox() {
  reject("AdaGrad, RMSProp and Adam need a penalty whose prox takes a matrix of steps");
}

RIDGELINE_INLINE void check_equal_steps(const Matrix& step) {
  for (Index i = 0; i < step.size(); ++i) {
    if (step(i) != step(0)) reject_scalar_prox();
  }
}

RIDGELINE_INLINE bool PenaltyWeights::is_zero() const { return is_plain() && l1.sum() + l2.sum() == 0; }

RIDGELINE_INLINE Vector PenaltyWeights::on_features() const {
  if (custom == nullptr) return l1 + l2;
  if (groups() == nullptr) return Vector::Ones(l1.size());
  Vector weights = Vector::Zero(l1.size());
  for (const FeatureGroup& group : *groups()) {
    for (const Index j : group.features) weights[j] = group.weight;
  }
  return weights;
}

RIDGELINE_INLINE PenaltyWeights PenaltyWeights::times(double factor) const {
  return {factor * l1, factor * l2, custom != nullptr ? custom->times(factor) : nullptr, box};
}

RIDGELINE_INLINE Vector for_each_feature(const char* name, const Vector& given, Index features, double otherwise) {
  if (given.size() == 0) return Vector::Constant(features, otherwise);
  if (given.size() != features)
    reject(at_setting(name), " has ", given.size(), " entries but X has ", features, " columns");
  return given;
}

}  // namespace ridgeline::detail
