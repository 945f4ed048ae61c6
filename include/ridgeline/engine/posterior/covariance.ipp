#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/posterior/mapped_rows.hpp>
#include <ridgeline/engine/problem/newton_system.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix inverse_hessian_root(const Design& design, const Vector& h, const Vector& lambda,
                                             double error) {
  const Index p = design.features();
  check_memory("the covariance", p + 1, p + 1, 4);
  Vector l2 = Vector::Zero(p + 1);
  for (Index j = 0; j < p; ++j) l2[j] = design.scale()[j] * (lambda[j] * design.scale()[j]);
  const Curvature curvature(h);
  const Hessian hessian(design, curvature, l2, design.all_features());
  if (const auto inverse = Inverse::by_cholesky(hessian.matrix(), error)) return inverse->root();
  Matrix L = Matrix::Zero(p + 1, p + 1);
  for (Index j = 0; j <= p; ++j) L(j, j) = design.scale()[j] != 0 ? std::sqrt(l2[j]) : 1.0;
  Matrix rows = hessian.root().transpose();
  absorb_vectors(L, rows);
  return inverse_root(L);
}

RIDGELINE_INLINE bool hessian_has_full_rank(const Design& design, const Vector& h) {
  const auto inverse = Hessian(design, Curvature(h), Vector::Zero(design.cols()), design.all_features()).inverse();
  return inverse && !inverse->is_deficient();
}

RIDGELINE_INLINE Indices dependent_features(const Design& design) {
  constexpr double arithmetic = 1e-11;  // of a column's norm; what rounding leaves of a dependent one
  const Vector no_penalty = Vector::Zero(design.cols());
  const Curvature curvature(design.weights());
  Matrix R = Hessian(design, curvature, no_penalty, design.all_features()).root();
  Indices dependent;
  std::pair<double, Index> nearest{infinity, -1};
  double rounding = 0;
  for (Index j = 0, rank = 0; j < design.features(); ++j) {
    if (design.scale()[j] == 0) continue;
    rounding = std::max(rounding, design.resolution(j));
    Vector rest = R.col(j).normalized();
    for (int twice = 0; twice < 2; ++twice) rest -= R.leftCols(rank) * Vector(R.leftCols(rank).transpose() * rest);
    nearest = std::min(nearest, {rest.norm(), j});
    if (rest.norm() <= arithmetic + 4 * rounding) {
      dependent.push_back(j);
    } else {
      R.col(rank++) = rest.normalized();
    }
  }
  if (dependent.empty() && nearest.first < 1e-6) dependent.push_back(nearest.second);
  return dependent;
}

RIDGELINE_INLINE Matrix remove_fit(const Design& design, const Vector& h, Matrix& columns) {
  constexpr double accuracy = 1e-12;  // of the gradient, relative to the column
  const Vector no_penalty = Vector::Zero(design.cols());
  const Curvature curvature(h);
  NewtonSystem system(CurvedRows(design, curvature), no_penalty, false);
  system.prepare_for_many_steps(false);
  Matrix U(design.cols(), columns.cols());
  for (Index k = 0; k < U.cols(); ++k) {
    auto column = columns.col(k);
    const double goal = accuracy * std::sqrt(h.dot(column.cwiseAbs2()));
    const Vector right_side = design.transposed_times(h.cwiseProduct(column));
    const LinearSolution fit = system.solve(right_side, 0, [&](const Vector& r) { return r.norm() <= goal; });
    if (!fit.done && !Heartbeat::is_refused()) reject("the effects are too weakly connected to be absorbed");
    column -= design.times(fit.x).col(0);
    U.col(k) = fit.x;
  }
  return design.to_user(U);
}

RIDGELINE_INLINE Vector leverages(const Design& design, const Vector& h, const Matrix& T) {
  Vector leverage(design.rows());
  for_mapped_rows(design, T, [&](Range rows, const Matrix& U) {
    leverage.segment(rows.first, rows.size) = U.colwise().squaredNorm();
  });
  return h.cwiseProduct(leverage);
}

RIDGELINE_INLINE Matrix posterior_root(const Design& design, const Vector& h, const Vector& lambda,
                                       double& log_determinant) {
  constexpr double error = 1e-7;  // leaves Cholesky the problems where it keeps 9 digits
  const Index p = design.features();
  Matrix root = inverse_hessian_root(design, h, lambda, error);
  log_determinant = 0;  // the root is still a triangle, and centring changes no volume
  for (Index j = 0; j <= p; ++j) {
    if (design.scale()[j] != 0) log_determinant += std::log(std::abs(root(j, j))) + std::log(design.scale()[j]);
  }
  root = design.to_user(root);
  // The data says nothing about a constant feature, so it keeps its prior, which the intercept offsets.
  for (Index j = 0; j < p; ++j) {
    if (design.scale()[j] != 0) continue;
    root(j, j) = 1 / std::sqrt(lambda[j]);
    root(p, j) = -design.mean()[j] * root(j, j);
    log_determinant += std::log(root(j, j));
  }
  return root;
}

}  // namespace ridgeline::detail
