#pragma once

// The method for a penalty that is known only by its value and its proximal map.

#include <ridgeline/engine/first_order/named.hpp>
#include <ridgeline/engine/stopping/separation.hpp>
#include <ridgeline/optim/proximal_gradient.hpp>

namespace ridgeline::detail {

/// A model's objective over centred features, which changes only the intercept; and over scaled ones too, if the
/// penalty takes a step for each.
class StandardizedObjective final : public AnyObjective {
 public:
  StandardizedObjective(const AnyObjective& f, const Design& design, const PenaltyWeights& weights)
      : AnyObjective({.has_prox = true, .has_optimality = true}),
        f_(f),
        mean_(design.mean()),
        units_(Vector::Ones(design.cols())) {
    const bool scales = weights.custom == nullptr || weights.custom->takes_any_steps();
    for (Index j = 0; j < mean_.size(); ++j) {
      const double spread = std::max(design.spread()[j], std::sqrt(weights.l2[j]));
      units_[j] = reciprocal_power_of_two(scales ? spread : design.spread().lpNorm<Eigen::Infinity>());
    }
  }

  [[nodiscard]] Vector to_user(const Vector& u) const { return shifted(scaled(u, 1), -1); }
  [[nodiscard]] Vector from_user(const Vector& x) const { return scaled(shifted(x, 1), -1); }

  double operator()(const Vector& u, Vector& gradient) const override {
    const double value = f_(to_user(u), gradient);
    gradient = scaled(spread_intercepts(gradient, -1), 1);
    return value;
  }

  [[nodiscard]] double penalty(const Vector& u) const override { return f_.penalty(scaled(u, 1)); }
  [[nodiscard]] double null_value() const override { return f_.null_value(); }

  void prox(Vector& u, const Vector& step) const override {
    Vector x = scaled(u, 1);
    f_.prox(x, scaled(step, 2));
    u = scaled(x, -1);
  }

  [[nodiscard]] double optimality(const Vector& u, const Vector& gradient, double value) const override {
    return f_.optimality(to_user(u), spread_intercepts(scaled(gradient, -1), 1), value);
  }

 private:
  [[nodiscard]] Vector scaled(Vector x, int power) const {
    for (Index at = 0; at < x.size(); ++at) {
      const double unit = units_[at % units_.size()];
      x[at] *= power == -1 ? 1 / unit : power == 2 ? unit * unit : unit;
    }
    return x;
  }

  [[nodiscard]] Vector shifted(Vector x, double sign) const {
    const Index p = mean_.size();
    for (Index at = 0; at < x.size(); at += p + 1) x[at + p] += sign * mean_.dot(x.segment(at, p));
    return x;
  }

  /// The transpose of `shifted`.
  [[nodiscard]] Vector spread_intercepts(Vector gradient, double sign) const {
    const Index p = mean_.size();
    for (Index at = 0; at < gradient.size(); at += p + 1) gradient.segment(at, p) += sign * gradient[at + p] * mean_;
    return gradient;
  }

  const AnyObjective& f_;
  Vector mean_;
  Vector units_;
};

/// Accelerated proximal gradient in those coordinates (Beck and Teboulle, 2009), for a penalty or a loss that tells
/// Newton's method too little.
inline bool solve_by_proximal_gradient(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr int steps_per_iteration = 100;  // gradient steps, for the work of one of `Auto`'s iterations
  const int iterations = std::min(monitor.max_iterations(), Monitor::no_limit / 2 / steps_per_iteration);
  const ProximalGradient method{
      .tolerance = monitor.tolerance(),
      .max_iterations = std::max(iterations * steps_per_iteration - monitor.report().iterations, 0)};
  const auto minimize = [&](const AnyObjective& f, const Vector& x0, const IterationCallback& on_iteration) {
    const StandardizedObjective standardized(f, part.design(), part.penalty);
    Minimum result = method.minimize(standardized, standardized.from_user(x0), [&](Progress progress) {
      progress.x = {};
      return on_iteration(progress);
    });
    result.x = standardized.to_user(result.x);
    return result;
  };
  solve_by_named(part, {minimize}, monitor, estimate);
  return !monitor.gave_up();
}

}  // namespace ridgeline::detail
