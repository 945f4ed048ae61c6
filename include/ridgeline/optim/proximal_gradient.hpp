#pragma once

#include <ridgeline/optim/step_size.hpp>

namespace ridgeline {

/// A gradient step on the smooth part, then the penalty's proximal map: for L1, iterative soft thresholding.
/// Accelerated, it is FISTA (Beck and Teboulle, 2009), restarted whenever its momentum points uphill
/// (O'Donoghue and Candes, 2015). On a smooth objective that is Nesterov's method.
struct ProximalGradient {
  [[no_unique_address]] detail::ByName by_name{};
  /// Backtracking, or a constant of at most 1 / L.
  StepSize step = StepSize::backtracking();
  bool accelerated = true;
  /// Stops when the least subgradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 100000;

  template <Differentiable F>
  Minimum minimize(F& f, Eigen::VectorXd x0, const IterationCallback& on_iteration) const {
    using namespace detail;
    using enum StepRule;
    const StepChoice choice = Access::state(step);
    check_positive("step", choice.length);
    if (choice.rule == exact || choice.rule == barzilai_borwein) {
      reject("ProximalGradient takes a constant step or backtracking");
    }
    const auto evaluate_f = [&](Vector x) { return evaluate(f, std::move(x)); };
    double length = 0;
    double t = 1;  // Nesterov's sequence
    Vector push = Vector::Zero(x0.size());
    return descend("ProximalGradient", *this, f, std::move(x0), on_iteration, [&](Point& at) {
      constexpr double growth = 1.1;  // lets the step follow a falling curvature, for a rare extra trial
      if (length == 0) length = first_length(choice, evaluate_f, at);
      const Vector before = at.x;
      if (push.lpNorm<Eigen::Infinity>() > 0) at = evaluate_f(at.x + push);
      if (!is_finite(at)) at = evaluate_f(before);
      const Point from = at;
      const auto target = [&](double trial) {
        Vector x = from.x - trial * from.gradient;
        if constexpr (Proximal<F>) f.prox(x, Vector::Constant(x.size(), trial));
        return x;
      };
      if (choice.rule == backtracking) {
        length *= growth;
        if (backtrack(evaluate_f, at, length, target) == Step::failed) {
          at = evaluate_f(before);
          return Step::failed;
        }
      } else {
        at = evaluate_f(target(length));
      }
      push = at.x - before;
      if (!accelerated || (from.x - at.x).dot(push) > 0) t = 1;
      const double last = std::exchange(t, (1 + std::sqrt(1 + 4 * t * t)) / 2);
      push *= (last - 1) / t;
      return Step::taken;
    });
  }
};

}  // namespace ridgeline
