#pragma once

#include <cmath>
#include <ridgeline/solvers/hessian.hpp>

namespace ridgeline::detail {

/// An upper triangle T with T T' the inverse of  Z' diag(h) Z  plus `lambda` on the user's coefficients, for a
/// standardized design. Its dead columns are of no account. It takes QR if the condition number exceeds 1 / `error`.
template <OnDemand = {}>
Matrix inverse_hessian_root(const Design& design, const Vector& h, double lambda, double error) {
  const Index p = design.features();
  check_memory("the covariance", p + 1, p + 1, 4);
  Vector l2 = product(design.scale(), product(lambda, design.scale()));
  l2[p] = 0;
  const Curvature curvature(to_matrix(h, h.size()));
  const Hessian hessian(design, curvature, l2, design.all_features());
  if (const auto inverse = Inverse::by_cholesky(hessian.matrix(), error)) return inverse->root();
  Matrix L = zeros(p + 1, p + 1);
  for (Index j = 0; j <= p; ++j) L(j, j) = design.scale()[j] != 0 ? std::sqrt(l2[j]) : 1.0;
  Matrix rows = transposed(hessian.root());
  absorb_vectors(L, rows);
  return inverse_root(L);
}

/// Calls `f(rows, U)` on blocks of rows, in parallel, where U is those rows of the design times `T`, one in each
/// column.
template <OnDemand = {}>
void for_mapped_rows(const Design& design, const Matrix& T, FunctionRef<void(Range, Matrix&)> f) {
  parallel_blocks(design.rows(), 256, T.size() / 8 + 1, [&](Range rows) {
    Matrix block;
    design.copy_rows(rows, design.all_features(), block);
    Matrix U = products(columns_in(T), columns_in(block));
    f(rows, U);
  });
}

/// |T' z|^2 for each row z of the design.
template <OnDemand = {}>
Vector mapped_squares(const Design& design, const Matrix& T) {
  Vector squares(design.rows());
  for_mapped_rows(design, T, [&](Range rows, const Matrix& U) {
    for (Index i = 0; i < rows.size; ++i) squares[rows.first + i] = dot(column(U, i), column(U, i));
  });
  return squares;
}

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
  Matrix root = inverse_hessian_root(design, h, lambda, error);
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
