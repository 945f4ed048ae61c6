#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// (1 - target * score)^2, for targets -1 and +1: least squares as a classifier
struct SquaredMarginLoss {
  static constexpr Task task = Task::binary;

  static auto value(const auto& score, const auto& target) { return (score - target).square(); }
  static auto derivative(const auto& score, const auto& target) { return 2.0 * (score - target); }
  static auto curvature(const auto& /*score*/, const auto& target) { return 2.0 * target.square(); }
};

}  // namespace ridgeline
