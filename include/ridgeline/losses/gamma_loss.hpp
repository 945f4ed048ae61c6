#pragma once

#include <ridgeline/losses/deviance.hpp>

namespace ridgeline {

/// y / mean - 1 - log(y / mean), half the Gamma deviance of an amount y > 0. The model predicts mean = exp(score).
struct GammaLoss {
  static constexpr const char* saved_as = "gamma";
  static constexpr Link link = Link::log;
  static constexpr bool has_dispersion = true;

  template <class Scores>
  static detail::PlainOf<Scores> value(const Scores& score, const auto& target) {
    return detail::exp_remainder(target.log() - score);
  }
  static auto derivative(const auto& score, const auto& target) { return 1 - target * (-score).exp(); }
  static auto curvature(const auto& score, const auto& target) { return target * (-score).exp(); }
  static auto variance(const auto& mean) { return mean.square(); }
  /// Its root, which cannot overflow.
  static Eigen::ArrayXd deviation(const Eigen::ArrayXd& mean) { return mean; }

  static double saturated_log_likelihood(double target, double weight, double dispersion) {
    return -weight * (detail::log_gamma_excess(1 / dispersion) + std::log(target));
  }

  static void check(const Eigen::VectorXd& targets) {
    detail::check_range(targets, [](double y) { return y > 0; }, "GammaLoss", "needs y > 0", "TweedieLoss");
  }
};

}  // namespace ridgeline
