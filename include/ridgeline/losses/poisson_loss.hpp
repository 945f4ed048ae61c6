#pragma once

#include <ridgeline/losses/deviance.hpp>

namespace ridgeline {

/// exp(score) - y - y (score - log y), half the Poisson deviance of a count y. The model predicts exp(score).
struct PoissonLoss {
  static constexpr const char* saved_as = "poisson";
  static constexpr Link link = Link::log;

  template <class Scores>
  static detail::PlainOf<Scores> value(const Scores& score, const auto& target) {
    return detail::poisson_deviance(score, target);
  }
  static auto derivative(const auto& score, const auto& target) { return score.exp() - target; }
  static auto curvature(const auto& score, const auto& /*target*/) { return score.exp(); }
  static auto margin(const auto& direction, const auto& target) { return detail::margin_of_counts(direction, target); }
  static auto variance(const auto& mean) { return mean; }

  static double saturated_log_likelihood(double target, double weight, double /*dispersion*/) {
    return -weight * detail::log_factorial_excess(target);
  }

  static void check(const Eigen::VectorXd& targets) { detail::check_nonnegative("y", targets); }
};

template <>
struct detail::JointForm<PoissonLoss> {
  static Eigen::ArrayXd differentiate(Eigen::ArrayXd& score, const Eigen::ArrayXd& target);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/poisson_loss.ipp>
#endif
