#pragma once

#include <ridgeline/engine/line.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double Line::squared_norm() const { return values().squaredNorm(); }

[[gnu::noinline]] RIDGELINE_INLINE double Line::dense_dot(const double* v) const {
  return values().dot(ConstVectorMap(v, size));
}

[[gnu::noinline]] RIDGELINE_INLINE void Line::dense_add_to(double factor, double* out) const {
  VectorMap(out, size) += factor * values();
}

}  // namespace ridgeline::detail
