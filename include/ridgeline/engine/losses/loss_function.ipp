#pragma once

#include <ridgeline/engine/loss_function.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void LossFunction::differentiate_row(RowBlock row, double* scores, Index count) const {
  Matrix block = Eigen::Map<const Matrix>(scores, 1, count);
  differentiate(row, block);
  VectorMap(scores, count) = flat(block);
}

}  // namespace ridgeline::detail
