#pragma once

#include <ridgeline/engine/loss_scale.hpp>
#include <ridgeline/losses/deviance.hpp>

namespace ridgeline {

/// y log(y / mean) - (y + theta) log((y + theta) / (mean + theta)), half the deviance of a count y with the variance
/// mean + mean^2 / theta. The model predicts mean = exp(score).
struct NegativeBinomialLoss {
  static constexpr const char* saved_as = "negative_binomial";
  static constexpr Link link = Link::log;

  [[no_unique_address]] detail::ByName by_name{};
  /// The larger it is, the nearer the loss is to `PoissonLoss`. Left out, it is the maximum likelihood estimate.
  FromData<double> theta = detail::left_out(1.0);

  static void list_settings(auto& self, auto& list) { list("theta", self.theta); }

  // This is the binomial loss of y successes and theta failures, at the log odds  score - log(theta).

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> value(const Scores& score, const auto& target) const {
    using Plain = detail::PlainOf<Scores>;
    const Plain trials = target + theta.value;
    return Plain(trials * detail::binomial_deviance(score - std::log(theta), Plain(target / trials),
                                                    Plain(theta.value / trials)));
  }

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> derivative(const Scores& score, const auto& target) const {
    return theta.value * detail::sigmoid(score - std::log(theta)) - target * detail::sigmoid(std::log(theta) - score);
  }

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> curvature(const Scores& score, const auto& target) const {
    return (target + theta.value) * detail::sigmoid_slope(score - std::log(theta));
  }

  static auto margin(const auto& direction, const auto& target) { return detail::margin_of_counts(direction, target); }
  [[nodiscard]] auto variance(const auto& mean) const { return mean + mean.square() / theta.value; }

  [[nodiscard]] double saturated_log_likelihood(double target, double weight, double /*dispersion*/) const {
    return weight * (detail::log_gamma_excess(target + theta) - detail::log_gamma_excess(theta) -
                     detail::log_factorial_excess(target));
  }

  void check(const Eigen::VectorXd& targets) const {
    detail::check_positive("theta", theta);
    detail::check_range(targets, [](double y) { return y >= 0; }, "NegativeBinomialLoss", "needs y >= 0");
  }
};

template <>
struct detail::ScaleOf<NegativeBinomialLoss> {
  static constexpr auto setting = &NegativeBinomialLoss::theta;
  static ScaleRule rule();
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/negative_binomial_loss.ipp>
#endif
