#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// exp(score) - y - y (score - log y), half the Poisson deviance of a count y. The model predicts exp(score).
struct PoissonLoss {
  static constexpr Link link = Link::log;

  static auto value(const auto& score, const auto& target) {
    const auto excess = (score - target.max(std::numeric_limits<double>::min()).log()).eval();
    const auto plain = (score.exp() - target * (1 + excess)).eval();
    // That cancels in a close fit to large counts, where the series of exp(x) - 1 - x keeps the digits.
    constexpr double radius = 0.125;
    const auto x = excess.max(-radius).min(radius).eval();
    auto series = (x / 11 + 1).eval();
    for (int order = 10; order > 2; --order) series = series * x * (1.0 / order) + 1;
    series *= target * x.square() / 2;
    return (x == excess).select(series, plain).eval();
  }

  static auto derivative(const auto& score, const auto& target) { return score.exp() - target; }
  static auto curvature(const auto& score, const auto& /*target*/) { return score.exp(); }

  static auto margin(const auto& direction, const auto& target) {
    return (target > 0).select(-direction.abs(), -direction);
  }

  static void check(const Eigen::VectorXd& targets) { detail::check_nonnegative("y", targets); }
};

}  // namespace ridgeline
