#pragma once

#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/minimize/quasi_newton.hpp>
#include <ridgeline/optim/lbfgs.hpp>

namespace ridgeline {

RIDGELINE_INLINE Minimum LBFGS::run(const detail::AnyObjective& f, const Eigen::VectorXd& x0,
                                    const IterationCallback& on_iteration) const {
  using namespace detail;
  check_at_least("memory", memory, 1);
  QuasiNewton method(memory);
  const auto evaluate_f = evaluator(f);
  const auto identity = [](const Vector& v) { return v; };
  return descend({"LBFGS", tolerance, max_iterations}, f, x0, on_iteration, [&](Point& at) {
    return method.step(evaluate_f, at, identity, 1 / at.gradient.lpNorm<Eigen::Infinity>());
  });
}

}  // namespace ridgeline
