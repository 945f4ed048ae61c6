#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// |score - target|, which fits the median
struct AbsoluteLoss {
  static constexpr const char* saved_as = "absolute";

  static auto value(const auto& score, const auto& target) { return (score - target).abs(); }
  static auto derivative(const auto& score, const auto& target) { return (score - target).sign(); }

  static auto prox(const auto& score, const auto& target, double step) {
    return target.min(score + step).max(score - step);
  }
};

}  // namespace ridgeline
