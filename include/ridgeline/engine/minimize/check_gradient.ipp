#pragma once

#include <ridgeline/engine/minimize/point.hpp>
#include <ridgeline/optim/check_gradient.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE GradientCheck compare_gradients(const AnyObjective& f, const Vector& x, double tolerance) {
  check_nonnegative("tolerance", tolerance);
  const Point at = evaluate_start(f, x);
  GradientCheck check{.analytic = at.gradient,
                      .numeric = Vector::Constant(x.size(), std::numeric_limits<double>::quiet_NaN())};
  for (Index j = 0; j < x.size(); ++j) {
    const auto slope = [&](double step) {
      Vector ahead = x;
      Vector behind = x;
      ahead[j] += step;
      behind[j] -= step;
      return (evaluate(f, ahead).value - evaluate(f, behind).value) / (ahead[j] - behind[j]);
    };
    // The scale of x is unknown, so the step is the one at which two estimates agree best.
    double doubt = infinity;
    for (const double share : {1e-2, 1e-4, 1e-6, 1e-8, 1e-10, 1e-13}) {
      const double step = share * std::max(1.0, std::abs(x[j]));
      const double coarse = slope(step);
      const double fine = slope(step / 2);
      const double own = std::abs(fine - coarse) + 8 * epsilon * std::abs(at.value) / step;
      if (!(own < doubt)) continue;
      doubt = own;
      check.numeric[j] = fine + (fine - coarse) / 3;
    }
    const double excess = std::abs(check.numeric[j] - at.gradient[j]) - 2 * doubt;
    double error = excess > 0 ? excess / std::max(std::abs(check.numeric[j]), std::abs(at.gradient[j])) : 0.0;
    if (doubt == infinity) error = infinity;
    if (error > check.error) check.worst = j;
    check.error = std::max(check.error, error);
  }
  check.passed = check.error <= tolerance;
  return check;
}

}  // namespace ridgeline::detail
