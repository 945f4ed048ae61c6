#pragma once

#include <algorithm>
#include <ridgeline/solvers/hessian.hpp>
#include <ridgeline/solvers/squares_problem.hpp>

namespace ridgeline::detail {

/// Wide data, through the n x n system (A A' + lambda I) alpha = y and w = A' alpha, where A is the centred
/// X with rows scaled by the roots of their weights. The squared residual of that system is twice the
/// duality gap. Starts from the null estimate; returns false at once if the system is ill-conditioned.
template <OnDemand = {}>
bool solve_squares_dual(const SquaresProblem& problem, double least_eigenvalue, SquaresEstimate& estimate,
                        Tracker& tracker) {
  const Design& design = problem.design();
  const Index n = design.rows();
  const Index p = design.features();
  Vector roots(n);
  for (Index i = 0; i < n; ++i) roots[i] = std::sqrt(design.weights()[i]);
  const double lambda = problem.ridge() * problem.least_scale() * problem.least_scale();
  Vector units = problem.user_units();
  Matrix K = design.outer_gram(units);
  multiply(units, units);
  // Centring leaves A A' singular along the roots. The intercept's column fills that direction, with a
  // weight as large as the others' mean; the centred target has no part in it to be shrunk.
  for (Index i = 0; design.has_intercept() && i < n; ++i)
    units[p] += design.weights()[i] * K(i, i) / static_cast<double>(n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) K(i, j) = roots[i] * roots[j] * (K(i, j) + units[p]);
    K(j, j) += lambda;
  }
  symmetrize(K);
  // Refinement cannot remove the rounding of A' alpha, which grows with the condition number. So where QR is
  // cheap, the dual takes only systems that leave 9 digits.
  constexpr Index small = 1 << 20;
  const double error_allowed = n * p <= small ? 1e-7 : Hessian::gram_error;
  const auto inverse = Inverse::by_cholesky(std::move(K), error_allowed, least_eigenvalue);
  if (!inverse || inverse->rank() < n) return false;

  Matrix alpha = zeros(n, problem.outputs());
  Vector values(problem.outputs());
  for (int steps = 0;; ++steps) {
    Matrix residuals = design.times(estimate.high);
    double error = 0;
    for (Index k = 0; k < problem.outputs(); ++k) {
      const ConstView u = column(estimate.high, k);
      Vector r = product(roots, plus(problem.target(k).values, -1, column(residuals, k)));
      values[k] = (dot(r, r) + dot(product(problem.l2(), u), u)) / 2;
      add_scaled(r, -lambda, column(alpha, k));
      error = std::max(error, relative_error(dot(r, r) / 2, values[k], problem.target(k).null_value));
      r = inverse->solve(r);
      add_scaled(column(alpha, k), 1, r);
      assign(column(residuals, k), product(roots, r));
    }
    // The second step removes what the factorization's rounding left.
    if (tracker.ends_at(problem.user_objective(values), error, error <= tracker.tolerance() && steps >= 2)) break;
    const Matrix G = design.transposed_times(residuals);
    for (Index k = 0; k < problem.outputs(); ++k) add_scaled(column(estimate.high, k), 1, product(units, column(G, k)));
  }
  return true;
}

}  // namespace ridgeline::detail
