#pragma once

#include <ridgeline/losses/deviance.hpp>

namespace ridgeline {

/// y log(y / p) + (1 - y) log((1 - y) / (1 - p)), half the deviance of a share y of successes. A row's weight is its
/// number of trials. The model predicts p = 1 / (1 + exp(-score)).
struct BinomialLoss {
  static constexpr const char* saved_as = "binomial";
  static constexpr Link link = Link::logistic;

  template <class Scores>
  static detail::PlainOf<Scores> value(const Scores& score, const auto& target) {
    using Plain = detail::PlainOf<Scores>;
    return detail::binomial_deviance(score, Plain(target), Plain(1 - target));
  }

  template <class Scores>
  static detail::PlainOf<Scores> derivative(const Scores& score, const auto& target) {
    return (1 - target) * detail::sigmoid(score) - target * detail::sigmoid(-score);
  }

  template <class Scores>
  static detail::PlainOf<Scores> curvature(const Scores& score, const auto& /*target*/) {
    return detail::sigmoid_slope(score);
  }

  static auto margin(const auto& direction, const auto& target) {
    return (target == 1).select(direction, detail::margin_of_counts(direction, target)).eval();
  }

  static auto variance(const auto& mean) { return mean * (1 - mean); }

  static double saturated_log_likelihood(double target, double weight, double /*dispersion*/) {
    using detail::log_factorial_excess;
    return log_factorial_excess(weight) - log_factorial_excess(weight * target) -
           log_factorial_excess(weight * (1 - target));
  }

  static void check(const Eigen::VectorXd& targets) {
    detail::check_range(
        targets, [](double y) { return y >= 0 && y <= 1; }, "BinomialLoss",
        "needs a share in [0, 1]: divide by the trials, and give those as weights");
  }
};

}  // namespace ridgeline
