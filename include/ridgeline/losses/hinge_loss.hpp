#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// max(0, 1 - target * score), for targets -1 and +1
struct HingeLoss {
  static constexpr Task task = Task::binary;

  static auto value(const auto& score, const auto& target) { return (1.0 - target * score).max(0.0); }

  static auto derivative(const auto& score, const auto& target) {
    return -target * (target * score < 1.0).template cast<double>();
  }

  static auto prox(const auto& score, const auto& target, double step) {
    return target * (target * score + step).min(1.0).max(target * score);
  }
};

/// The square of `HingeLoss`, which is smooth
struct SquaredHingeLoss {
  static constexpr Task task = Task::binary;

  static auto value(const auto& score, const auto& target) { return HingeLoss::value(score, target).square(); }
  static auto derivative(const auto& score, const auto& target) {
    return -2.0 * target * HingeLoss::value(score, target);
  }

  static auto curvature(const auto& score, const auto& target) {
    return 2.0 * (target * score < 1.0).template cast<double>();
  }
};

}  // namespace ridgeline
