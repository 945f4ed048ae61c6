#pragma once

#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline::detail {

/// Under an even L2 penalty the best coefficients lie in the span of the centred rows (Hastie and Tibshirani, 2004).
/// Wide dense data such as gene expression needs this: conjugate gradients take from 4 to over 100 times as long there.
///
/// 1. Factor X X' = L L'. The rows of L are those of X in an orthonormal basis of that span.
/// 2. Solve the same problem on L, which has no more columns than rows.
/// 3. Map the result back. It is only a start: the next method proves it on X, and mends what rounding has spoiled.
inline bool start_in_row_space(const Subproblem& part, Solve solve, Monitor& monitor, Estimate& estimate) {
  const Design& design = part.design();
  part.rows.standardize(part.penalty.l2);
  const Index p = design.features();
  Vector units = (design.scale().array() > 0).select(design.scale().array().inverse(), 0.0);
  units[p] = 0;
  Matrix K = design.outer_gram(units);
  symmetrize(K);
  if (!std::isfinite(K.sum())) return false;
  const auto [L, pivots] = pivoted_cholesky(K, gram_error * K.diagonal().maxCoeff());
  if (pivots.empty()) return false;

  const Index rank = L.cols();
  const auto rows = make_design(L, design.weights(), design.has_intercept());
  const PenaltyWeights penalty{Vector::Zero(rank), Vector::Constant(rank, part.penalty.l2[0])};
  Estimate own;
  solve({*rows, part.losses, penalty}, monitor, own);

  const Matrix triangle = gather_rows(L, pivots);
  Matrix multiples = Matrix::Zero(design.rows(), own.parameters.cols());
  for (Index k = 0; k < multiples.cols(); ++k) {
    solve_upper(triangle, own.parameters.col(k).head(rank));
    for (Index at = 0; at < rank; ++at) multiples(pivots[at], k) = own.parameters(at, k);
  }
  Matrix U = units.cwiseAbs2().asDiagonal() * design.transposed_times(multiples);
  U.row(p) = own.parameters.row(rank);
  if (!std::isfinite(U.sum())) return false;
  estimate = {design.to_user(U)};
  return monitor.report().status == Status::cancelled;
}

}  // namespace ridgeline::detail
