#pragma once

#include <ridgeline/engine/minimize/measured_curvature.hpp>

namespace ridgeline::detail {

/// The diagonal of a Hessian does not show a long, narrow valley. So this solves for the Newton step by conjugate
/// gradients on differences of the gradient, which ends in such a valley's direction, and follows that. Returns whether
/// `at` moved to a value that is lower by more than `noticed`.
inline bool find_hidden_descent(Evaluate evaluate, const ScaledHessian& diagonal, const Vector& steps, double noticed,
                                Point& at) {
  constexpr int most_steps = 200;
  constexpr double reduction = 1e-12;  // of the residual's square
  constexpr double flat = 1e-9;        // of the diagonal's curvature; differences cannot measure less
  Vector newton = Vector::Zero(at.x.size());
  Vector residual = -at.gradient;
  Vector direction = diagonal.solve(residual);
  double size = residual.dot(direction);
  const double goal = reduction * size;
  for (int step = 0; step < most_steps && size > goal; ++step) {
    const double length = 1 / direction.cwiseQuotient(steps).lpNorm<Eigen::Infinity>();
    const Point ahead = evaluate(at.x + length * direction);
    const Point behind = evaluate(at.x - length * direction);
    if (!is_finite(ahead) || !is_finite(behind)) break;
    const Vector image = (ahead.gradient - behind.gradient) / (2 * length);
    const double curvature = direction.dot(image);
    if (!(curvature > flat * diagonal.diagonal().dot(direction.cwiseAbs2()))) {
      if (fall_along(evaluate, at, direction, steps, noticed)) return true;
      if (!(curvature > 0)) break;
    }
    newton += size / curvature * direction;
    residual -= size / curvature * image;
    const Vector preconditioned = diagonal.solve(residual);
    const double next = residual.dot(preconditioned);
    direction = preconditioned + next / size * direction;
    size = next;
  }
  return -at.gradient.dot(newton) > noticed && fall_along(evaluate, at, newton, steps, noticed);
}

}  // namespace ridgeline::detail
