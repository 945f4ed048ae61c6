#pragma once

#include <ridgeline/engine/least_squares/residuals.hpp>
#include <ridgeline/engine/problem/hessian.hpp>

namespace ridgeline::detail {

/// Least squares on wide data with one L2 penalty for all features, through the n x n dual system (Saunders, Gammerman
/// and Vovk, 1998). With A the centred X, whose rows are scaled by the roots of their weights:
///
/// 1. Factor A A' + lambda I.
/// 2. Solve it for the residual of (A A' + lambda I) alpha = y, computed from X, and add A' times the result to w.
/// 3. Repeat from 2. The squared residual is twice the duality gap.
///
/// Returns false at once if the system is ill-conditioned.
inline bool solve_by_dual_cholesky(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  const SquaredResiduals residuals(part);
  const Design& design = residuals.design();
  const Index n = design.rows();
  const Index p = design.features();
  const Vector roots = design.weights().cwiseSqrt();
  const double lambda = part.penalty.l2[0] * residuals.least_scale() * residuals.least_scale();
  Vector units = residuals.user_units();
  Matrix K = design.outer_gram(units);
  units = units.cwiseAbs2();
  // Centring leaves A A' singular along the roots. The intercept's column fills that direction, with a
  // weight as large as the others' mean; the centred target has no component there to be shrunk.
  if (design.has_intercept()) units[p] = design.weights().dot(K.diagonal()) / static_cast<double>(n);
  for (Index j = 0; j < n; ++j) {
    K.col(j).array() = roots[j] * roots.array() * (K.col(j).array() + units[p]);
    K(j, j) += lambda;
  }
  symmetrize(K);

  // Refinement cannot remove the rounding of A' alpha, which grows with the condition number. So where QR is
  // small work, the dual takes only systems that leave 9 digits.
  const double error_allowed = is_small(partial_step_cost({.rows = n, .features = p})) ? 1e-7 : gram_error;
  const Curvature curvature(design.weights());
  const double rounding = Hessian(design, curvature, residuals.l2(), design.all_features()).rounding_eigenvalue();
  const auto inverse = Inverse::by_cholesky(std::move(K), error_allowed, rounding);
  if (!inverse || inverse->rank() < n) return false;
  monitor.name_method("dual Cholesky");
  residuals.report_rank(monitor, n);

  Matrix U = residuals.null_parameters().high;
  Matrix alpha = Matrix::Zero(n, U.cols());
  Vector values(U.cols());
  for (int steps = 0;; ++steps) {
    const Matrix scores = design.times(U);
    Matrix changes(n, U.cols());
    double error = 0;
    for (Index k = 0; k < U.cols(); ++k) {
      Vector r = roots.cwiseProduct(residuals.target(k) - scores.col(k));
      values[k] = (r.squaredNorm() + residuals.l2().cwiseProduct(U.col(k)).dot(U.col(k))) / 2;
      r -= lambda * alpha.col(k);
      error = std::max(error, residuals.relative(r.squaredNorm() / 2, values, k));
      r = inverse->solve(r);
      alpha.col(k) += r;
      changes.col(k) = roots.cwiseProduct(r);
    }
    // The second step removes what the factorization's rounding left.
    if (residuals.ends_at(monitor, values, error, error <= monitor.tolerance() && steps >= 2)) break;
    U += units.asDiagonal() * design.transposed_times(changes);
  }
  estimate = {design.to_user(U)};
  return true;
}

}  // namespace ridgeline::detail
