#pragma once

#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/minimize/step_length.hpp>
#include <ridgeline/optim/proximal_gradient.hpp>

namespace ridgeline {

RIDGELINE_INLINE Minimum ProximalGradient::run(const detail::AnyObjective& f, const Eigen::VectorXd& x0,
                                               const IterationCallback& on_iteration) const {
  using namespace detail;
  using enum StepRule;
  const StepChoice choice = Access::state(step);
  check_positive("step", choice.length);
  if (choice.rule == exact || choice.rule == barzilai_borwein) {
    reject("ProximalGradient takes a constant step or backtracking");
  }
  const auto evaluate_f = evaluator(f);
  double length = 0;
  double t = 1;  // Nesterov's sequence
  Vector push = Vector::Zero(x0.size());
  const DescentSettings settings{
      .name = "ProximalGradient", .tolerance = tolerance, .max_iterations = max_iterations, .smooth_only = false};
  return descend(settings, f, x0, on_iteration, [&](Point& at) {
    constexpr double growth = 1.1;  // lets the step follow a falling curvature, for a rare extra trial
    if (length == 0) length = first_length(choice, evaluate_f, at);
    const Vector before = at.x;
    if (push.lpNorm<Eigen::Infinity>() > 0) at = evaluate_f(at.x + push);
    if (!is_finite(at)) at = evaluate_f(before);
    const Point from = at;
    const auto target = [&](double trial) {
      Vector x = from.x - trial * from.gradient;
      if (f.properties().has_prox) f.prox(x, Vector::Constant(x.size(), trial));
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

}  // namespace ridgeline
