#pragma once

#include <ridgeline/engine/column_extremes.hpp>
#include <ridgeline/engine/design/design.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix column_extremes(const Design& design) {
  const Index p = design.features();
  Matrix extremes = Matrix::Constant(2, p, -infinity);
  if (design.is_sparse()) {
    const Compressed columns = design.columns(design.all_features());
    for (Index j = 0; j < p; ++j) {
      if (columns[j].size < design.rows()) extremes.col(j).setZero();
      columns[j].for_each([&](Index, double x) {
        extremes(0, j) = std::max(extremes(0, j), x);
        extremes(1, j) = std::max(extremes(1, j), -x);
      });
    }
    return extremes;
  }
  Vector most = Vector::Constant(p, -infinity);
  Vector least = Vector::Constant(p, infinity);
  Matrix block;
  for_blocks({0, design.rows()}, 64, [&](Range rows) {
    design.copy_rows(rows, design.all_features(), block, false);
    for (Index i = 0; i < rows.size; ++i) {
      most = most.cwiseMax(block.col(i).head(p));
      least = least.cwiseMin(block.col(i).head(p));
    }
  });
  extremes.row(0) = most;
  extremes.row(1) = -least;
  return extremes;
}

RIDGELINE_INLINE void merge_extremes(Matrix& extremes, const Matrix& more) {
  if (more.size() > 0) extremes = extremes.size() > 0 ? Matrix(extremes.cwiseMax(more)) : more;
}

}  // namespace ridgeline::detail
