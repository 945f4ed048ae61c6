#pragma once

// What it takes to trust a fit whose penalty is known only by its value and its proximal map.

#include <ridgeline/optim/proximal_gradient.hpp>
#include <ridgeline/solvers/first_order/named.hpp>
#include <ridgeline/solvers/stopping/separation.hpp>

namespace ridgeline::detail {

/// A model's objective over centred features, which changes only the intercept; and over scaled ones too, if the
/// penalty takes a step for each.
class StandardizedObjective {
 public:
  StandardizedObjective(ModelObjective& f, const Design& design)
      : f_(f), mean_(design.mean()), units_(Vector::Ones(design.cols())) {
    const bool scales = f.weights().custom == nullptr || f.weights().custom->takes_any_steps();
    for (Index j = 0; j < mean_.size(); ++j) {
      const double spread = std::max(design.spread()[j], std::sqrt(f.weights().l2[j]));
      units_[j] = reciprocal_power_of_two(scales ? spread : design.spread().lpNorm<Eigen::Infinity>());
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
    for (Index at = 0; at < x.size(); at += p + 1) x[at + p] += sign * mean_.dot(x.segment(at, p));
    return x;
  }

  /// The transpose of `shifted`.
  [[nodiscard]] Vector spread_intercepts(Vector gradient, double sign) const {
    const Index p = mean_.size();
    for (Index at = 0; at < gradient.size(); at += p + 1) gradient.segment(at, p) += sign * gradient[at + p] * mean_;
    return gradient;
  }

  ModelObjective& f_;
  Vector mean_;
  Vector units_;
};

/// Accelerated proximal gradient in those coordinates (Beck and Teboulle, 2009), for a penalty or a loss that tells
/// Newton's method too little.
inline bool solve_by_proximal_gradient(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr int steps_per_iteration = 100;  // gradient steps, for the work of one of `Auto`'s iterations
  const int iterations = std::min(monitor.max_iterations(), Monitor::no_limit / steps_per_iteration);
  const ProximalGradient method{.tolerance = monitor.tolerance(), .max_iterations = iterations * steps_per_iteration};
  const auto minimize = [&](ModelObjective& f, const Vector& x0, const IterationCallback& on_iteration) {
    StandardizedObjective standardized(f, part.design());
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

/// The status that a `converged` fit with a custom penalty deserves. A small proximal step is no proof in a narrow
/// valley or on the way to infinity. So this looks, by Newton's method, along the features on which the penalty does
/// not act at the result.
inline Status status_with_custom_penalty(const Subproblem& part, const Matrix& parameters, double null_value) {
  constexpr double outward_factor = 1e9;  // on the result; a penalty that has not grown by then never holds it back
  const Design& design = part.design();
  const RowLoss& loss = part.loss();
  const PenaltyWeights& penalty = part.penalty;
  const Index p = design.features();
  Objective objective(design, loss, penalty);
  const LinearSum f(design, loss, penalty, design.has_intercept(), 1);
  const Point at = objective.evaluate(flat(parameters));
  const Vector tiny = Vector::Constant(at.x.size(), epsilon * epsilon);
  const auto allowed = [&](Vector x) {
    f.prox(x, tiny);
    return x;
  };
  // 1 for each feature that the map left as it was in `moved`.
  const auto untouched = [&](const Vector& moved, const Vector& step) {
    Vector mapped = moved;
    f.prox(mapped, step);
    Vector result = Vector::Ones(p);
    for (Index i = 0; i < moved.size(); ++i) {
      if (i % (p + 1) < p && mapped[i] != moved[i]) result[i % (p + 1)] = 0;
    }
    return result;
  };

  const Vector outward = outward_factor * at.x;
  if (loss.properties().may_be_unbounded && f.penalty(allowed(outward)) <= f.penalty(at.x)) {
    Vector is_held = Vector::Ones(p) - untouched(outward, tiny);
    for (Index j = 0; j < p; ++j) {
      if (gather_rows(parameters, Range{j, 1}).lpNorm<Eigen::Infinity>() == 0) is_held[j] = 1;
    }
    Objective held(design, loss, {Vector::Zero(p), is_held});
    held.evaluate(at.x);
    if (find_separation(held, at.x, true) == Separation::found) return Status::separable;
  }

  const double widest = design.spread().lpNorm<Eigen::Infinity>();
  const double length =
      widest > 0 ? 1 / (ProblemScale(objective, objective.iterate()).curvature * widest * widest) : 1.0;
  Vector best = at.x;
  Matrix scores = objective.scores();
  const Vector is_free = untouched(at.x - length * at.gradient, Vector::Constant(at.x.size(), length));
  minimize_unpenalized(objective, positive_entries(is_free), best, scores);
  const double value = at.value + f.penalty(at.x);
  for (int quarterings = 0; quarterings < 6; ++quarterings) {
    const Vector trial = allowed(at.x + std::ldexp(1.0, -2 * quarterings) * (best - at.x));
    const double gain = value - objective.evaluate(trial).value - f.penalty(trial);
    if (gain > unverified_share * objective_scale(value, null_value)) return Status::stalled;
  }
  return Status::converged;
}

/// Applies that test where Newton's method can run: on a smooth loss, with few enough features to factor.
inline void verify_custom_penalty(const Subproblem& part, Monitor& monitor, const Estimate& estimate) {
  if (part.penalty.custom == nullptr || monitor.report().status != Status::converged) return;
  if (part.loss().properties().smoothness != Smoothness::smooth || part.rows.features() > direct_size) return;
  monitor.end(status_with_custom_penalty(part, estimate.parameters, monitor.null_value));
}

}  // namespace ridgeline::detail
