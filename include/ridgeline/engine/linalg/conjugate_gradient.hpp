#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/memory.hpp>

namespace ridgeline::detail {

using LinearMap = FunctionRef<Vector(const Vector&)>;

struct LinearSolution {
  Vector x;
  int steps = 0;
  bool done = false;
};

/// Solves H x = b from x = 0 by preconditioned conjugate gradients, until `is_done(r)` holds
/// for the residual r. `H` may be singular if `b` is in its range.
inline LinearSolution conjugate_gradient(LinearMap H, LinearMap precondition, Vector b, int max_steps,
                                         FunctionRef<bool(const Vector&)> is_done) {
  constexpr std::size_t vectors_in_step = 6;
  expect_temporaries(vectors_in_step * sizeof(double) * b.size());
  LinearSolution solution{.x = Vector::Zero(b.size())};
  Vector& residual = b;
  Vector direction = precondition(residual);
  double size = residual.dot(direction);
  while (true) {
    solution.done = size == 0 || is_done(residual);
    if (solution.done || solution.steps == max_steps || !Heartbeat::pulse()) return solution;
    const Vector image = H(direction);
    const double curvature = direction.dot(image);
    if (!(curvature > 0)) return solution;
    solution.x += size / curvature * direction;
    residual -= size / curvature * image;
    const Vector preconditioned = precondition(residual);
    const double next = residual.dot(preconditioned);
    direction = preconditioned + next / size * direction;
    size = next;
    ++solution.steps;
  }
}

}  // namespace ridgeline::detail
