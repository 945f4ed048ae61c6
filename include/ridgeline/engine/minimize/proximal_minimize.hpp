#pragma once

// `minimize` under `Auto`, for an objective with a penalty.

#include <ridgeline/engine/minimize/auto_minimize.hpp>
#include <ridgeline/optim/proximal_gradient.hpp>

namespace ridgeline::detail {

/// A proximal objective over u = x / units, divided by a typical value, so that its curvature is about 1 in each
/// variable.
class InNaturalUnits final : public AnyObjective {
 public:
  InNaturalUnits(const AnyObjective& f, const Point& at, const Vector& diagonal, double first_value)
      : AnyObjective({.has_prox = true, .has_optimality = true}),
        f_(f),
        first_value_(first_value),
        own_first_value_(total_value(f, at)) {
    const double promised = at.gradient.cwiseAbs2().dot(diagonal.cwiseInverse()) + f.penalty(at.x);
    value_unit = promised > 0 && promised < infinity ? power_of_two(promised) : 1.0;
    units = diagonal.unaryExpr([&](double curvature) { return power_of_two(std::sqrt(value_unit / curvature)); });
  }

  double operator()(const Vector& u, Vector& gradient) const override {
    const Point at = evaluate(f_, units.cwiseProduct(u));
    gradient = units.cwiseProduct(at.gradient) / value_unit;
    return at.value / value_unit;
  }

  [[nodiscard]] double penalty(const Vector& u) const override {
    return f_.penalty(units.cwiseProduct(u)) / value_unit;
  }

  void prox(Vector& u, const Vector& step) const override {
    Vector x = units.cwiseProduct(u);
    f_.prox(x, Vector(step.cwiseProduct(units.cwiseAbs2()) / value_unit));
    u = x.cwiseQuotient(units);
  }

  /// The length of a proximal gradient step, against the root of the size of the value.
  [[nodiscard]] double optimality(const Vector& u, const Vector& gradient, double value) const override {
    Vector moved = u - gradient;
    prox(moved, Vector::Ones(u.size()));
    const double total = value + penalty(u);
    // Where the minimum is zero, the fall in this run gives a size. The next run starts without it.
    const double own_fall = own_first_value_ / value_unit - total;
    const double size =
        std::max(size_of_value(total, first_value_ / value_unit), own_fall < infinity ? 1e-6 * own_fall : 0.0);
    const double length = (moved - u).norm();
    return length <= value_noise * u.norm() ? 0.0 : length / std::sqrt(size);
  }

  Vector units;
  double value_unit;

 private:
  /// Scaling by one is exact, so a bound that the proximal map meets is met exactly.
  static double power_of_two(double size) { return std::ldexp(1.0, std::ilogb(size)); }

  const AnyObjective& f_;
  double first_value_;
  double own_first_value_;
};

/// `ProximalGradient` in those units, which are measured anew where it stops, until it has nothing left to do.
inline Minimum minimize_proximal(const AnyObjective& f, const Vector& x0, const Auto& settings,
                                 const IterationCallback& on_iteration) {
  const double first_value = total_value(f, evaluate_start(f, x0));
  Minimum result{x0, {}};
  for (int done = 0;; done = result.report.iterations) {
    const Point at = evaluate(f, result.x);
    const Vector diagonal = measure_curvature(f, at, (at.x - x0).cwiseAbs(), first_value).diagonal();
    const InNaturalUnits natural(f, at, diagonal, first_value);
    const auto in_user_units = [&](Progress progress) {
      const Vector x = natural.units.cwiseProduct(ConstVectorMap(progress.x.data(), x0.size()));
      return on_iteration({.iteration = done + progress.iteration,
                           .objective = natural.value_unit * progress.objective,
                           .optimality = progress.optimality,
                           .x = {x.data(), progress.x.size()}});
    };
    const ProximalGradient method{.tolerance = settings.tolerance, .max_iterations = settings.max_iterations - done};
    result = method.minimize(natural, at.x.cwiseQuotient(natural.units), in_user_units);
    result.x = natural.units.cwiseProduct(result.x);
    result.report.objective *= natural.value_unit;
    result.report.iterations += done;
    if (result.report.status != Status::converged || result.report.iterations == done) return result;
  }
}

}  // namespace ridgeline::detail
