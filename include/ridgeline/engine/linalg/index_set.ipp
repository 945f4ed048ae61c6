#pragma once

#include <ridgeline/engine/index_set.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix gather_rows(const Matrix& A, IndexSet rows) {
  Matrix picked(rows.size(), A.cols());
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index i = 0; i < rows.size(); ++i) picked(i, j) = A(rows[i], j);
  }
  return picked;
}

RIDGELINE_INLINE Indices positive_entries(const Vector& v) {
  Indices positive;
  reserve_large(positive, std::count_if(v.data(), v.data() + v.size(), [](double x) { return x > 0; }));
  for (Index i = 0; i < v.size(); ++i) {
    if (v[i] > 0) positive.push_back(i);
  }
  return positive;
}

}  // namespace ridgeline::detail
