#pragma once

#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_penalty(const ElasticNetPenalty& penalty) {
  check_nonnegative("lambda", penalty.lambda);
  check_fraction("l1_ratio", penalty.l1_ratio);
}

inline Box box_of(const ElasticNetPenalty& penalty, Index features) {
  if (penalty.lower.size() + penalty.upper.size() == 0) return {};
  Box box{for_each_feature("lower", penalty.lower, features, -infinity),
          for_each_feature("upper", penalty.upper, features, infinity)};
  bool bounds_any = false;
  for (Index j = 0; j < features; ++j) {
    if (!(box.low(j) <= box.high(j) && box.low(j) < infinity && box.high(j) > -infinity))
      reject("no coefficient of ", at_column(j), " lies between ", at_setting("lower"), " = ", box.low(j), " and ",
             at_setting("upper"), " = ", box.high(j));
    bounds_any = bounds_any || box.bounds(j);
  }
  return bounds_any ? box : Box{};
}

RIDGELINE_INLINE PenaltyWeights penalty_weights(const ElasticNetPenalty& penalty, Index features,
                                                const Indices& /*levels*/) {
  check_penalty(penalty);
  const Vector factors = for_each_feature("penalty_factors", penalty.penalty_factors, features, 1);
  check_nonnegative("penalty_factors", factors);
  return {penalty.lambda * penalty.l1_ratio * factors, penalty.lambda * (1 - penalty.l1_ratio) * factors, nullptr,
          box_of(penalty, features)};
}

}  // namespace ridgeline::detail
