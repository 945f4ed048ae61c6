#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/models/interval.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Interval central_interval(const Vector& mean, const Vector& variance, double level, double freedom) {
  const Vector half_width = critical_value(level, freedom) * variance.cwiseSqrt();
  return {mean - half_width, mean + half_width};
}

}  // namespace ridgeline::detail
