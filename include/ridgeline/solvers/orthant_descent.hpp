#pragma once

#include <ridgeline/linalg/conjugate_gradient.hpp>
#include <ridgeline/solvers/hessian.hpp>
#include <ridgeline/solvers/working_set.hpp>

namespace ridgeline::detail {

/// Lowers a `QuadraticModel` through products with its Hessian alone, for a pool whose working set is too large for a
/// Gram matrix. It keeps each coordinate's sign, or takes the one that its gradient asks for (Andrew and Gao, 2007),
/// and heads for the minimum with those signs by conjugate gradients. Coordinates that would change sign stop at zero.
template <OnDemand = {}>
ModelSolution descend_in_orthant(const Risk& risk, const CurvedRows& rows, const WorkingSet& set,
                                 const QuadraticModel& model, double accuracy) {
  constexpr int most_steps = 30;  // then the signs are worth revising
  constexpr int most_halvings = 30;
  const Index size = set.size();
  const Hessian hessian(rows, risk.l2(), risk.frame().all_features());
  const auto curve = [&](const Vector& v) {
    Vector all = zeros(risk.size());
    for (Index i = 0; i < size; ++i) all[set.parameters[i]] = v[i];
    return gather(hessian.times(all), set.parameters);
  };
  const Matrix diagonal = rows.reduce(by_sum, [](const Design& design, const Curvature& curvature) {
    return to_matrix(design.gram_diagonal(curvature.mean_diagonal()), design.cols());
  });
  Vector pull(size);
  Vector compliance(size);  // zero for a coordinate that stays
  for (Index i = 0; i < size; ++i) {
    const double own = diagonal(set.parameters[i] % diagonal.size()) + model.l2[i];
    pull[i] = -Risk::violation(model.x[i], model.gradient[i], model.l1[i]);
    compliance[i] = own > 0 && (model.x[i] != 0 || model.l1[i] == 0 || pull[i] != 0) ? 1 / own : 0.0;
  }
  const auto is_done = [&](const Vector& r) {
    for (Index i = 0; i < size; ++i) {
      if (compliance[i] > 0 && std::abs(r[i]) > accuracy) return false;
    }
    return true;
  };
  Vector step =
      conjugate_gradient(curve, [&](const Vector& r) { return product(compliance, r); }, pull, most_steps, is_done).x;

  for (int halving = 0; halving < most_halvings; ++halving, multiply(step, 0.5)) {
    Vector change = step;
    for (Index i = 0; i < size; ++i) {
      const double sign = model.x[i] != 0 ? model.x[i] : pull[i];
      if (model.l1[i] > 0 && !((model.x[i] + step[i]) * sign > 0)) change[i] = -model.x[i];
    }
    if (dot(change, curve(change)) < 2 * dot(pull, change)) return {plus(model.x, 1, change)};
  }
  return {model.x};
}

}  // namespace ridgeline::detail
