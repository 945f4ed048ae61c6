#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// exp(score) - y - y (score - log y), half the Poisson deviance of a count y. The model predicts exp(score).
struct PoissonLoss {
  static constexpr Link link = Link::log;

  static auto value(const auto& score, const auto& target) {
    // In this form a close fit to large counts keeps its digits.
    const auto centre = target.max(std::numeric_limits<double>::min()).log().eval();
    const auto excess = (score - centre).eval();
    return (target > 0).select(target * (excess.expm1() - excess), score.exp()).eval();
  }

  static auto derivative(const auto& score, const auto& target) { return score.exp() - target; }
  static auto curvature(const auto& score, const auto& /*target*/) { return score.exp(); }

  static auto margin(const auto& direction, const auto& target) {
    return (target > 0).select(-direction.abs(), -direction);
  }

  static void check(const Eigen::VectorXd& targets) { detail::check_nonnegative("y", targets); }
};

}  // namespace ridgeline
