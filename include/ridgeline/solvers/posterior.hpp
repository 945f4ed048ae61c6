#pragma once

#include <cmath>
#include <ridgeline/solvers/hessian.hpp>

namespace ridgeline::detail {

struct PosteriorRoot {
  Matrix root;
  double log_determinant;  ///< of the root, over the parameters that are fitted
};

/// A matrix T whose T T' is the covariance of the user's coefficients and intercept, when their precision is
/// [X 1]' diag(h) [X 1] plus `lambda` > 0 on the coefficients. `design` must be standardized.
template <OnDemand = {}>
PosteriorRoot posterior_root(const Design& design, const Vector& h, double lambda) {
  constexpr double error = 1e-7;  // leaves Cholesky the problems where it keeps 9 digits
  const Index p = design.features();
  check_memory("the posterior's covariance", p + 1, p + 1, 4);
  Vector l2 = product(lambda, product(design.scale(), design.scale()));
  l2[p] = 0;
  const Curvature curvature(to_matrix(h, h.size()));
  const Hessian hessian(design, curvature, l2, design.all_features());
  Matrix root;
  if (const auto inverse = Inverse::by_cholesky(hessian.matrix(), error)) {
    root = inverse->root();
  } else {
    Matrix L = zeros(p + 1, p + 1);
    for (Index j = 0; j <= p; ++j) L(j, j) = design.scale()[j] != 0 ? std::sqrt(l2[j]) : 1.0;
    Matrix rows = transposed(hessian.root());
    absorb_vectors(L, rows);
    root = inverse_root(L);
  }
  double log_determinant = 0;  // the root is still a triangle, and centring changes no volume
  for (Index j = 0; j <= p; ++j) {
    if (design.scale()[j] != 0) log_determinant += std::log(std::abs(root(j, j))) + std::log(design.scale()[j]);
  }
  root = design.to_user(root);
  // The data says nothing about a constant feature, so it keeps its prior, which the intercept offsets.
  for (Index j = 0; j < p; ++j) {
    if (design.scale()[j] != 0) continue;
    root(j, j) = 1 / std::sqrt(lambda);
    root(p, j) = -design.mean()[j] * root(j, j);
    log_determinant += std::log(root(j, j));
  }
  return {std::move(root), log_determinant};
}

}  // namespace ridgeline::detail
