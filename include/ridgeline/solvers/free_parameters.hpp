#pragma once

#include <ridgeline/solvers/hessian.hpp>
#include <ridgeline/solvers/yardstick.hpp>

namespace ridgeline::detail {

/// Minimizes over the intercepts and the unpenalized `features` alone, by Newton's method, and updates `x`
/// and its `scores`. With no features it never reads X. Returns false if it finds no minimum.
template <OnDemand = {}>
bool settle(const Risk& risk, const Indices& features, Vector& x, Matrix& scores) {
  constexpr int most_steps = 100;
  constexpr double last_step = 1e-8;  // the one after it would be below rounding
  const Design& design = risk.design();
  Indices rows = features;
  rows.push_back(design.features());
  const Index m = std::ssize(rows);
  const Matrix base = scores;
  const auto evaluate = [&](Vector change) {
    scores = design.times(features, to_matrix(change, m));
    add_scaled(scores, 1, base);
    Matrix G = scores;
    const double value = risk.differentiate(G);
    G = features.empty() ? design.intercept_gradient(G) : gather_rows(design.transposed_times(G), rows);
    return Point{.x = std::move(change), .gradient = to_vector(G), .value = value};
  };

  const Yardstick size(risk, scores);
  Point at = evaluate(zeros(m * risk.outputs()));
  bool settled = false;
  for (int step = 0; step < most_steps && !settled; ++step) {
    settled = max_abs(at.gradient) <= 4 * epsilon * size.derivative;
    if (settled) break;
    const NewtonCurvature local(risk, scores, size, norm(at.gradient));
    const auto inverse = Hessian(design, local.curvature, risk.l2(), features).inverse();
    if (!inverse) break;
    const Vector direction = product(-1.0, inverse->solve(at.gradient));
    settled = size.barely_moves(scores, design.times(features, to_matrix(direction, m)), last_step) &&
              norm(at.gradient) <= std::sqrt(last_step) * size.derivative;
    if (settled) {
      at = evaluate(plus(at.x, 1, direction));
    } else if (wolfe_search(evaluate, at, direction, 1) != Step::taken) {
      at = evaluate(at.x);
      break;
    }
  }
  for (Index i = 0; i < at.x.size(); ++i) x[i / m * design.cols() + rows[i % m]] += at.x[i];
  return settled;
}

/// The best model with all coefficients zero, and the sizes there that the stopping rules refer to. For a
/// loss that Newton's method cannot take, the intercepts are zero too.
struct NullFit {
  template <OnDemand = {}>
  explicit NullFit(const Risk& risk)
      : x(zeros(risk.size())),
        scores(zeros(risk.design().rows(), risk.outputs())),
        exists(!risk.loss().traits().is_smooth || !risk.loss().traits().has_curvature || settle(risk, {}, x, scores)),
        size(risk, scores) {
    if (!std::isfinite(size.value + size.derivative)) reject("the loss is not finite with all coefficients zero");
  }

  Vector x;
  Matrix scores;
  bool exists;
  Yardstick size;
};

}  // namespace ridgeline::detail
