#pragma once

#include <ridgeline/engine/linalg/conjugate_gradient.hpp>
#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// Lowers a `QuadraticModel` through products with its Hessian alone, for a pool whose working set is too large for a
/// Gram matrix. It keeps each coordinate's sign, or takes the one that its gradient asks for (Andrew and Gao, 2007),
/// and heads for the minimum with those signs by conjugate gradients. Coordinates that would change sign stop at zero.
inline ModelSolution descend_in_orthant(const Objective& objective, const CurvedRows& rows, const WorkingSet& set,
                                        const QuadraticModel& model, double accuracy) {
  constexpr int most_steps = 30;  // then the signs are worth revising
  constexpr int most_halvings = 30;
  const Index size = set.size();
  const Hessian hessian(rows, objective.l2(), objective.matrix().all_features());
  const auto curve = [&](const Vector& v) {
    Vector all = Vector::Zero(objective.size());
    for (Index i = 0; i < size; ++i) all[set.parameters[i]] = v[i];
    return gather(hessian.times(all), set.parameters);
  };
  const Matrix diagonal = rows.reduce(by_sum, [](const Design& design, const Curvature& curvature) {
    return Matrix(design.gram_diagonal(curvature.mean_diagonal()));
  });
  Vector pull(size);
  Vector inverse_curvature(size);  // zero for a coordinate that stays
  for (Index i = 0; i < size; ++i) {
    const double own = diagonal(set.parameters[i] % diagonal.size()) + model.l2[i];
    pull[i] = -model.violation(i, model.x[i], model.gradient[i]);
    inverse_curvature[i] = own > 0 && (model.is_smooth_at(i, model.x[i]) || pull[i] != 0) ? 1 / own : 0.0;
  }
  const auto is_done = [&](const Vector& r) {
    for (Index i = 0; i < size; ++i) {
      if (inverse_curvature[i] > 0 && std::abs(r[i]) > accuracy) return false;
    }
    return true;
  };
  const auto precondition = [&](const Vector& r) -> Vector { return inverse_curvature.cwiseProduct(r); };
  Vector step = conjugate_gradient(curve, precondition, pull, most_steps, is_done).x;

  for (int halving = 0; halving < most_halvings; ++halving, step *= 0.5) {
    Vector next = model.x + step;
    for (Index i = 0; i < size; ++i) {
      const double sign = model.x[i] != 0 ? model.x[i] : pull[i];
      next[i] = model.box.clamp(i, model.l1[i] > 0 && !(next[i] * sign > 0) ? 0.0 : next[i]);
    }
    const Vector change = next - model.x;
    if (change.dot(curve(change)) < 2 * pull.dot(change)) return {next};
  }
  return {model.x};
}

}  // namespace ridgeline::detail
