#pragma once

#include <ridgeline/optim/descent.hpp>

namespace ridgeline {

struct GradientCheck {
  bool passed = false;
  /// The largest relative difference that the numeric gradient's own error cannot explain, and where it is.
  double error = 0;
  Eigen::Index worst = 0;
  Eigen::VectorXd analytic;
  Eigen::VectorXd numeric;
};

/// Compares the gradient that `f` gives at `x` with extrapolated central differences of its value. Each entry
/// is judged by its own size, so a wrong small one does not hide behind a large one.
template <Differentiable F>
[[nodiscard]] GradientCheck check_gradient(F&& f, const Eigen::VectorXd& x, double tolerance = 1e-6) {
  using namespace detail;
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

}  // namespace ridgeline
