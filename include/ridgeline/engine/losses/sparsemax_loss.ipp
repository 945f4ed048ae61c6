#pragma once

#include <ridgeline/losses/sparsemax_loss.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double OneRowForm<SparsemaxLoss>::differentiate(VectorMap z, Index target) {
  z.array() -= z.maxCoeff();
  const double own = z[target];
  shifted_sparsemax(z);
  const double loss = (z.squaredNorm() + 1) / 2 - z.maxCoeff() - own;
  z[target] -= 1;
  return std::max(loss, 0.0);
}

}  // namespace ridgeline::detail
