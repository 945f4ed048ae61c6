#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// (score - target)^2 / 2
struct SquaredLoss {
  static constexpr const char* saved_as = "squared";
  static constexpr bool has_dispersion = true;
  static auto value(const auto& score, const auto& target) { return 0.5 * (score - target).square(); }
  static auto derivative(const auto& score, const auto& target) { return score - target; }

  template <class Scores>
  static auto curvature(const Scores& score, const auto& /*target*/) {
    return Scores::PlainObject::Ones(score.size());
  }

  static auto variance(const auto& mean) { return curvature(mean, mean); }

  static double saturated_log_likelihood(double /*target*/, double weight, double dispersion) {
    return -std::log(2 * std::numbers::pi * dispersion / weight) / 2;
  }
};

}  // namespace ridgeline
