#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// Lowers a `QuadraticModel` through products with its Hessian alone. It keeps each coordinate's sign, or takes the one
/// that its gradient asks for (Andrew and Gao, 2007), and heads for the minimum with those signs by conjugate
/// gradients. Coordinates that would change sign stop at zero.
///
/// A pool needs it, having no columns to sweep, and so do coupled rows. So do many classes on dense rows: one pass
/// serves them all at the pace of a matrix product, which is five times as fast as `ColumnDescent`.
inline ModelSolution descend_in_orthant(const MatrixFreeHessian& H, const QuadraticModel& model, double accuracy) {
  constexpr int most_steps = 30;  // then the signs are worth revising
  constexpr int most_trials = 30;
  const Index size = model.x.size();
  const Vector diagonal = H.diagonal();
  Vector descent(size);
  Vector inverse_curvature(size);  // zero for a coordinate that stays
  for (Index i = 0; i < size; ++i) {
    descent[i] = -model.violation(i, model.x[i], model.gradient[i]);
    const bool moves = diagonal[i] > 0 && (model.is_smooth_at(i, model.x[i]) || descent[i] != 0);
    inverse_curvature[i] = moves ? 1 / diagonal[i] : 0.0;
  }
  const auto times = [&](const Vector& v) { return H.times(v); };
  const auto is_done = [&](const Vector& r) {
    for (Index i = 0; i < size; ++i) {
      if (inverse_curvature[i] > 0 && std::abs(r[i]) > accuracy) return false;
    }
    return true;
  };
  const auto precondition = [&](const Vector& r) -> Vector { return inverse_curvature.cwiseProduct(r); };
  const Vector step = conjugate_gradient(times, precondition, descent, most_steps, is_done).x;

  Vector next;
  const auto try_length = [&](double length) {
    next = model.x + length * step;
    for (Index i = 0; i < size; ++i) {
      const double sign = model.x[i] != 0 ? model.x[i] : descent[i];
      next[i] = model.box.clamp(i, model.l1[i] > 0 && !(next[i] * sign > 0) ? 0.0 : next[i]);
    }
    const Vector change = next - model.x;
    return change.dot(H.times(change)) < 2 * descent.dot(change);
  };
  return {backtracking_search(1, most_trials, try_length) ? next : model.x};
}

}  // namespace ridgeline::detail
