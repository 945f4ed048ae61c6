#pragma once

#include <ridgeline/losses/deviance.hpp>

namespace ridgeline {

/// Half the deviance of an amount y >= 0 whose variance goes with mean^power, such as a total of claims. With
/// a = 2 - power, b = 1 - power and the prediction mean = exp(score), it is
///
///     y^a / (a b) - y mean^b / b + mean^a / a.
struct TweedieLoss {
  static constexpr const char* saved_as = "tweedie";
  static constexpr Link link = Link::log;
  static constexpr bool has_dispersion = true;

  [[no_unique_address]] detail::ByName by_name{};
  /// From 1, which is `PoissonLoss`, to 2, which is `GammaLoss`.
  double power = 1.5;

  static void list_settings(auto& self, auto& list) { list("power", self.power); }

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> value(const Scores& score, const auto& target) const {
    using Plain = detail::PlainOf<Scores>;
    const double a = 2 - power;
    const double b = 1 - power;
    if (b == 0) return detail::poisson_deviance(score, target);
    const Plain excess = detail::log_ratio(score, target);
    if (a == 0) return detail::exp_remainder(-excess);
    const Plain relative = detail::exp_remainder(a * excess) / a - detail::exp_remainder(b * excess) / b;
    return Plain((target > 0).select(Plain((a * (score - excess)).exp() * relative), Plain((a * score).exp() / a)));
  }

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> derivative(const Scores& score, const auto& target) const {
    return ((2 - power) * score).exp() - weighted_target(score, target);
  }

  template <class Scores>
  [[nodiscard]] detail::PlainOf<Scores> curvature(const Scores& score, const auto& target) const {
    return (2 - power) * ((2 - power) * score).exp() + (power - 1) * weighted_target(score, target);
  }

  static auto margin(const auto& direction, const auto& target) { return detail::margin_of_counts(direction, target); }
  [[nodiscard]] auto variance(const auto& mean) const { return mean.pow(power); }

  [[nodiscard]] double saturated_log_likelihood(double target, double weight, double dispersion) const;

  void check(const Eigen::VectorXd& targets) const {
    if (!(power >= 1 && power <= 2)) detail::reject("power must be in [1, 2], got ", power);
    detail::check_range(
        targets, [&](double y) { return y > 0 || (y == 0 && power < 2); }, "TweedieLoss",
        power < 2 ? "needs y >= 0" : "with power 2 needs y > 0");
  }

 private:
  /// y mean^b, which stays zero for y = 0 however small the mean is.
  [[nodiscard]] auto weighted_target(const auto& score, const auto& target) const {
    constexpr double largest_exponent = 700;
    return target * ((1 - power) * score).min(largest_exponent).exp();
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/tweedie_loss.ipp>
#endif
