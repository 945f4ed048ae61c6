#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/models/interval.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Interval central_interval(const Vector& mean, const Vector& variance, double level, double freedom) {
  const Vector half_width = critical_value(level, freedom) * variance.cwiseSqrt();
  return {mean - half_width, mean + half_width};
}

RIDGELINE_INLINE Interval through_link(Interval interval, Link link) {
  if (link == Link::ordinal) reject("ordered classes have no mean, and so no interval for one");
  for (Vector* bounds : {&interval.lower, &interval.upper}) {
    for (double& z : *bounds) z = mean_at(link, z);
  }
  return interval;
}

RIDGELINE_INLINE void reject_noise() {
  reject("only the squared loss has a noise to include: this model's variances and intervals are for the mean");
}

}  // namespace ridgeline::detail
