#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// With r = score - target:  r^2 / 2 where |r| <= delta, and delta (|r| - delta / 2) beyond
struct HuberLoss {
  static constexpr const char* saved_as = "huber";

  [[no_unique_address]] detail::ByName by_name{};
  /// In the target's units. A residual beyond it has the same derivative as one at it.
  double delta = 1;

  static void list_settings(auto& self, auto& list) { list("delta", self.delta); }

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    const auto clipped = derivative(score, target).eval();
    return (clipped * (score - target - 0.5 * clipped)).eval();  // an expression would outlive `clipped`
  }

  [[nodiscard]] auto derivative(const auto& score, const auto& target) const {
    return (score - target).min(delta).max(-delta);
  }

  [[nodiscard]] auto curvature(const auto& score, const auto& target) const {
    return ((score - target).abs() <= delta).template cast<double>();
  }

  void check(const Eigen::VectorXd& /*targets*/) const { detail::check_positive("delta", delta); }
};

}  // namespace ridgeline
