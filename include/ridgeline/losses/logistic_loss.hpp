#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline {

/// log(1 + exp(-target * score)), for targets -1 and +1
struct LogisticLoss {
  static constexpr Task task = Task::binary;
  static constexpr Link link = Link::logistic;

  template <class Scores>
  static detail::PlainOf<Scores> value(const Scores& score, const auto& target) {
    return detail::softplus((-(target * score)).eval());
  }
  template <class Scores>
  static detail::PlainOf<Scores> derivative(const Scores& score, const auto& target) {
    return -target / ((target * score).exp() + 1.0);
  }

  template <class Scores>
  static detail::PlainOf<Scores> curvature(const Scores& score, const auto& /*target*/) {
    return detail::sigmoid_slope(score);
  }

  static auto margin(const auto& direction, const auto& target) { return target * direction; }
};

template <>
struct detail::JointForm<LogisticLoss> {
  static Eigen::ArrayXd differentiate(Eigen::ArrayXd& score, const Eigen::ArrayXd& target);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/logistic_loss.ipp>
#endif
