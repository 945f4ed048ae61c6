#pragma once

// What it takes to trust a fit whose penalty is known only by its value and its proximal map.

#include <ridgeline/optim/proximal_gradient.hpp>
#include <ridgeline/solvers/model_objective.hpp>
#include <ridgeline/solvers/separation.hpp>

namespace ridgeline::detail {

/// A model's objective over centred features, which changes only the intercept; and over scaled ones too, if the
/// penalty takes a step for each.
class StandardizedObjective {
 public:
  StandardizedObjective(ModelObjective& f, const Design& design)
      : f_(f), mean_(design.mean()), units_(filled(design.cols(), 1)) {
    const bool scales = f.weights().custom == nullptr || f.weights().custom->takes_any_steps();
    for (Index j = 0; j < mean_.size(); ++j) {
      const double spread = std::max(design.spread()[j], std::sqrt(f.weights().l2[j]));
      units_[j] = reciprocal_power_of_two(scales ? spread : max_abs(design.spread()));
    }
  }

  [[nodiscard]] Vector to_user(const Vector& u) const { return shifted(scaled(u, 1), -1); }
  [[nodiscard]] Vector from_user(const Vector& x) const { return scaled(shifted(x, 1), -1); }

  double operator()(const Vector& u, Vector& gradient) {
    const double value = f_(to_user(u), gradient);
    gradient = scaled(spread_intercepts(gradient, -1), 1);
    return value;
  }

  [[nodiscard]] double penalty(const Vector& u) const { return f_.penalty(scaled(u, 1)); }
  [[nodiscard]] double null_value() const { return f_.null_value(); }

  void prox(Vector& u, const Vector& step) const {
    Vector x = scaled(u, 1);
    f_.prox(x, scaled(step, 2));
    u = scaled(x, -1);
  }

  [[nodiscard]] double optimality(const Vector& u, const Vector& gradient, double value) const {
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
    for (Index at = 0; at < x.size(); at += p + 1) x[at + p] += sign * dot(mean_, {&x[at], p});
    return x;
  }

  /// The transpose of `shifted`.
  [[nodiscard]] Vector spread_intercepts(Vector gradient, double sign) const {
    const Index p = mean_.size();
    for (Index at = 0; at < gradient.size(); at += p + 1)
      add_scaled({&gradient[at], p}, sign * gradient[at + p], mean_);
    return gradient;
  }

  ModelObjective& f_;
  Vector mean_;
  Vector units_;
};

/// `ProximalGradient` in those coordinates.
struct StandardizedProximalGradient {
  const Design& design;
  ProximalGradient method;

  template <OnDemand = {}>
  Minimum minimize(ModelObjective& f, const Vector& x0, const IterationCallback& on_iteration) const {
    StandardizedObjective standardized(f, design);
    Minimum result = method.minimize(standardized, standardized.from_user(x0), [&](Progress progress) {
      progress.x = {};
      return on_iteration(progress);
    });
    result.x = standardized.to_user(result.x);
    return result;
  }
};

/// A small proximal step is no proof in a narrow valley or on the way to infinity. So this looks, by Newton's method,
/// along the features on which the penalty does not act at the result, and returns what the status should be.
template <OnDemand = {}>
Status verify_custom(const Design& design, const RowLoss& loss, const PenaltyWeights& penalty,
                     const Solution& solution) {
  constexpr double agreed = 1e-4;  // the share of the objective that `converged` may leave
  constexpr double far = 1e9;
  const Index p = design.features();
  if (p > direct_size) return Status::converged;
  Risk risk(design, loss, penalty);
  const LinearSum f(design, loss, penalty, design.has_intercept(), 1);
  const Point at = risk.evaluate(to_vector(solution.parameters));
  const Vector tiny = filled(at.x.size(), epsilon * epsilon);
  const auto allowed = [&](Vector x) {
    f.prox(x, tiny);
    return x;
  };
  // 1 for each feature that the map left as it was in `moved`.
  const auto untouched = [&](const Vector& moved, const Vector& step) {
    Vector mapped = moved;
    f.prox(mapped, step);
    Vector result = filled(p, 1);
    for (Index i = 0; i < moved.size(); ++i) {
      if (i % (p + 1) < p && mapped[i] != moved[i]) result[i % (p + 1)] = 0;
    }
    return result;
  };

  const Vector outward = product(far, at.x);
  if (loss.traits().can_recede && f.penalty(allowed(outward)) <= f.penalty(at.x)) {
    Vector is_held = plus(filled(p, 1), -1, untouched(outward, tiny));
    for (Index j = 0; j < p; ++j) {
      if (max_abs(gather_rows(solution.parameters, Range{j, 1})) == 0) is_held[j] = 1;
    }
    Risk held(design, loss, {zeros(p), is_held});
    held.evaluate(at.x);
    if (find_limit(held, at.x, true) == Limit::separable) return Status::separable;
  }

  const double widest = max_abs(design.spread());
  const double length = widest > 0 ? 1 / (Yardstick(risk, risk.position()).curvature * widest * widest) : 1.0;
  Vector best = at.x;
  Matrix scores = risk.scores();
  settle(risk, positive_entries(untouched(plus(at.x, -length, at.gradient), filled(at.x.size(), length))), best,
         scores);
  const double value = at.value + f.penalty(at.x);
  for (int quarterings = 0; quarterings < 6; ++quarterings) {
    const Vector trial = allowed(plus(at.x, std::ldexp(1.0, -2 * quarterings), plus(best, -1, at.x)));
    const double gain = value - risk.evaluate(trial).value - f.penalty(trial);
    if (gain > agreed * objective_scale(value, solution.null_value)) return Status::stalled;
  }
  return Status::converged;
}

}  // namespace ridgeline::detail
