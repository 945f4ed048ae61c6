#pragma once

#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// max(q e, (q - 1) e) with e = target - score, the pinball loss. It fits the quantile q of the target.
struct QuantileLoss {
  static constexpr const char* saved_as = "quantile";

  [[no_unique_address]] detail::ByName by_name{};
  /// Between 0 and 1.
  double quantile = 0.5;

  static void list_settings(auto& self, auto& list) { list("quantile", self.quantile); }

  [[nodiscard]] auto value(const auto& score, const auto& target) const {
    return (quantile * (target - score)).max((quantile - 1) * (target - score));
  }

  [[nodiscard]] auto derivative(const auto& score, const auto& target) const {
    return (1 - quantile) * (score > target).template cast<double>() -
           quantile * (score < target).template cast<double>();
  }

  [[nodiscard]] auto prox(const auto& score, const auto& target, double step) const {
    return target.min(score + quantile * step).max(score - (1 - quantile) * step);
  }

  void check(const Eigen::VectorXd& /*targets*/) const {
    if (!(quantile > 0 && quantile < 1)) detail::reject("quantile must be between 0 and 1, got ", quantile);
  }
};

}  // namespace ridgeline
