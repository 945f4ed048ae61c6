#pragma once

#include <ridgeline/engine/problem/hessian.hpp>
#include <ridgeline/engine/problem/problem_scale.hpp>

namespace ridgeline::detail {

/// What Newton's method could still gain from `at`, the point that `objective` last evaluated, relative to the
/// objective. A parameter that its gradient presses against a bound, or that the L1 penalty holds at zero, stays where
/// it is. All others take part, so a wrong sign at a bound counts too. A result above `tolerance` may be only an
/// estimate.
inline double decrement_within_bounds(const Objective& objective, const Point& at, const ProblemScale& null,
                                      double tolerance) {
  const StandardizedMatrix& design = objective.matrix();
  const auto relative = [&](double gain) {
    return relative_error(gain, at.value + objective.l1_value(at.x), null.value);
  };
  Vector slopes(at.x.size());
  Vector moves = Vector::Zero(design.cols());
  double along_kinks = 0;  // the Hessian cannot see an L1 penalty fall as dependent columns trade places
  for (Index i = 0; i < at.x.size(); ++i) {
    const Index j = i % design.cols();
    const double x = at.x[i];
    slopes[i] = objective.violation_in(j, x, at.gradient[i]);
    if (slopes[i] != 0 || (objective.box().is_inside(j, x) && (x != 0 || objective.l1()[j] == 0)))
      moves[j] = design.scale()[j];
    if (objective.l1()[j] > 0) along_kinks += std::abs(slopes[i] * x);
  }
  const double steepest = slopes.lpNorm<Eigen::Infinity>();
  const double estimate = relative(along_kinks + steepest * steepest / (2 * null.curvature));
  if (!(estimate <= tolerance) || steepest == 0) return estimate;

  // Without a factorization, it assumes what conjugate gradients do: see `ErrorBound`.
  constexpr double least_eigenvalue = 1e-10;
  const double bound = relative(along_kinks + slopes.squaredNorm() / (2 * least_eigenvalue * null.curvature));
  const Indices features = positive_entries(moves.head(design.features()));
  const Index size = (std::ssize(features) + 1) * objective.outputs();
  if (size > 2 * direct_size || (bound <= tolerance && design.is_sparse() && size > sparse_gram_size)) return bound;
  const NewtonCurvature local(objective, objective.iterate(), null, steepest);
  const auto inverse = Hessian(local.rows, objective.l2(), features).inverse();
  if (!inverse) return bound;
  const Vector own = gather(slopes, objective.places_of(features));
  return relative(along_kinks + own.dot(inverse->solve(own)));  // twice the decrement, for the factorization's error
}

}  // namespace ridgeline::detail
