#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// -log Phi(target * score), for targets -1 and +1, where Phi is the normal distribution function
struct ProbitLoss {
  static constexpr Task task = Task::binary;
  static constexpr Link link = Link::probit;

  template <class Scores>
  static detail::PlainOf<Scores> value(const Scores& score, const auto& target) {
    return (target * score).unaryExpr([](double z) { return -detail::log_normal_cdf(z); });
  }

  template <class Scores>
  static detail::PlainOf<Scores> derivative(const Scores& score, const auto& target) {
    return -target * (target * score).unaryExpr([](double z) { return detail::log_normal_slopes(z)[0]; });
  }

  template <class Scores>
  static detail::PlainOf<Scores> curvature(const Scores& score, const auto& target) {
    return (target * score).unaryExpr([](double z) { return -detail::log_normal_slopes(z)[1]; });
  }

  static auto margin(const auto& direction, const auto& target) { return target * direction; }
};

}  // namespace ridgeline
