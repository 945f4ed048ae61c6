#pragma once

#include <ridgeline/engine/linalg/cholesky.hpp>

namespace ridgeline::detail {

/// From their Gram matrix, the columns that those before them do not explain: Cholesky's method, which passes over a
/// column whose pivot is only rounding.
inline Indices independent_columns(const Matrix& gram) {
  const Index n = gram.rows();
  Matrix L = large_matrix(n, n);
  Indices kept;
  for (Index j = 0; j < n; ++j) {
    const auto earlier = L.block(j, 0, n - j, std::ssize(kept));
    Vector column = gram.col(j).tail(n - j);
    column.noalias() -= earlier * earlier.row(0).transpose();
    if (!(column[0] > 10 * gram_error * gram(j, j))) continue;
    L.col(std::ssize(kept)).tail(n - j) = column / std::sqrt(column[0]);
    kept.push_back(j);
    Heartbeat::pulse();
  }
  return kept;
}

}  // namespace ridgeline::detail
