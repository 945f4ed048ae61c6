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
  const Frame& design = risk.frame();
  Indices rows = features;
  rows.push_back(design.features());
  const Index m = std::ssize(rows);
  const Index count = m * risk.outputs();
  const auto place = [&](Index i) { return i / m * design.cols() + rows[i % m]; };
  Vector first(count);
  for (Index i = 0; i < count; ++i) first[i] = x[place(i)];
  const Matrix base = scores;
  const Position here{x, scores};
  const auto evaluate = [&](Vector change) {
    for (Index i = 0; i < count; ++i) x[place(i)] = first[i] + change[i];
    scores = risk.scores_of(features, to_matrix(change, m));
    add_scaled(scores, 1, base);
    const Matrix sums = risk.reduce(here, by_sum, [&](const Part& part) {
      Matrix D = part.scores;
      const double value = part.loss.differentiate_all(D);
      return with_last(
          features.empty() ? part.design.intercept_gradient(D) : gather_rows(part.design.transposed_times(D), rows),
          value);
    });
    return Point{.x = std::move(change), .gradient = to_vector({sums.data(), count}), .value = sums(count)};
  };

  const Yardstick size(risk, here);
  Point at = evaluate(zeros(count));
  bool settled = false;
  for (int step = 0; step < most_steps && !settled; ++step) {
    settled = max_abs(at.gradient) <= 4 * epsilon * size.derivative;
    if (settled) break;
    const NewtonCurvature local(risk, here, size, norm(at.gradient));
    const auto inverse = Hessian(local.rows, risk.l2(), features).inverse();
    if (!inverse) break;
    const Vector direction = product(-1.0, inverse->solve(at.gradient));
    settled = norm(at.gradient) <= std::sqrt(last_step) * size.derivative &&
              size.barely_moves(risk, here, features, direction, last_step);
    if (settled) {
      at = evaluate(plus(at.x, 1, direction));
    } else if (wolfe_search(evaluate, at, direction, 1) != Step::taken) {
      at = evaluate(at.x);
      break;
    }
  }

  return settled;
}

/// The best model with all coefficients zero, and the sizes there that the stopping rules refer to. For a
/// loss that Newton's method cannot take, the intercepts are zero too.
struct NullFit {
  template <OnDemand = {}>
  explicit NullFit(const Risk& risk)
      : x(zeros(risk.size())),
        scores(zeros(risk.design().rows(), risk.outputs())),
        size(settled_size(risk)),
        separates(risk.loss().traits().can_recede && risk.loss().least_margin(scores) > 0) {
    size.check_range();
  }

  /// That of a pool, from the fit to a few rows that have its targets.
  NullFit(const Pool& pool, const NullFit& few)
      : x(zeros(pool.cols() * few.scores.cols())),
        scores(zeros(0, few.scores.cols())),
        size(few.size),
        separates(few.separates) {
    for (Index k = 0; k < scores.cols(); ++k) x[k * pool.cols() + pool.features()] = few.scores(0, k);
  }

  Vector x;
  Matrix scores;
  Yardstick size;
  bool separates;  ///< with the intercepts alone

 private:
  template <OnDemand = {}>
  Yardstick settled_size(const Risk& risk) {
    if (risk.loss().traits().is_smooth && risk.loss().traits().has_curvature) settle(risk, {}, x, scores);
    return {risk, {x, scores}};
  }
};

}  // namespace ridgeline::detail
