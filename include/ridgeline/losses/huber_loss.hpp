#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/loss_scale.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// With r = score - target:  r^2 / 2 where |r| <= delta, and delta (|r| - delta / 2) beyond
struct HuberLoss {
  static constexpr const char* saved_as = "huber";

  [[no_unique_address]] detail::ByName by_name{};
  /// In the target's units. A residual beyond it has the same derivative as one at it. Left out, it is 1.345
  /// times the robust standard deviation of the fit's own residuals.
  FromData<double> delta = detail::left_out(1.0);

  static void list_settings(auto& self, auto& list) { list("delta", self.delta); }

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    const auto clipped = derivative(score, target).eval();
    return (clipped * (score - target - 0.5 * clipped)).eval();  // an expression would outlive `clipped`
  }

  [[nodiscard]] auto derivative(const auto& score, const auto& target) const {
    return (score - target).min(delta.value).max(-delta.value);
  }

  [[nodiscard]] auto curvature(const auto& score, const auto& target) const {
    return ((score - target).abs() <= delta.value).template cast<double>();
  }

  void check(const Eigen::VectorXd& /*targets*/) const { detail::check_positive("delta", delta); }
};

template <>
struct detail::ScaleOf<HuberLoss> {
  static constexpr auto setting = &HuberLoss::delta;
  static ScaleRule rule();
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/huber_loss.ipp>
#endif
