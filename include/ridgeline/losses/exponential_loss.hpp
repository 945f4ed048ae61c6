#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// exp(-target * score), for targets -1 and +1: the loss of boosting
struct ExponentialLoss {
  static constexpr Task task = Task::binary;

  static auto value(const auto& score, const auto& target) { return (-(target * score)).exp(); }
  static auto derivative(const auto& score, const auto& target) { return -target * value(score, target); }
  static auto curvature(const auto& score, const auto& target) { return value(score, target); }
};

}  // namespace ridgeline
