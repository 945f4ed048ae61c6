#pragma once

#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// Any X as a `MixedMatrix`. All columns of another kind of matrix become numbers.
template <DesignMatrix Data>
MixedMatrix as_mixed(const Data& X) {
  if constexpr (Mixed<Data>) {
    return X;
  } else {
    check_memory("a dense copy of X", X.rows(), X.cols(), Sparse<Data> ? 2 : 1);
    if constexpr (Sparse<Data>) {
      Matrix dense = Matrix::Zero(X.rows(), X.cols());
      const auto& stored = stored_sparse(X);
      for_each_entry(stored, {0, stored.outerSize()}, [&](Index i, Index j, double x) { dense(i, j) += x; }, [] {});
      return {dense, {}};
    } else {
      return {X, {}};
    }
  }
}

}  // namespace ridgeline::detail
