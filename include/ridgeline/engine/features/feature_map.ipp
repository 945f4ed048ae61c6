#pragma once

#include <ridgeline/engine/linalg/rounding.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Names input_names(Names given, Index count) {
  check_fitted(count);
  if (!given.empty() && std::ssize(given) != count)
    reject("there are ", given.size(), " names for ", count, " columns");
  for (Index j = std::ssize(given); j < count; ++j) given.push_back(concat("x", j));
  return given;
}

RIDGELINE_INLINE Names numbered_names(const char* stem, Index count, const Names& given, Index inputs) {
  input_names(given, inputs);
  Names names;
  for (Index j = 0; j < count; ++j) names.push_back(concat(stem, j));
  return names;
}

RIDGELINE_INLINE void check_scaling(const Vector& center, const char* name, const Vector& scale) {
  if (center.size() != scale.size()) reject("center has ", center.size(), " entries but ", name, " has ", scale.size());
  for (Index j = 0; j < scale.size(); ++j) {
    check_finite("center", center[j]);
    check_positive(name, scale[j]);
  }
}

RIDGELINE_INLINE bool is_rounding_of(double constant, double x, double input_epsilon) {
  return equal_but_for_rounding(constant, x, input_epsilon);
}

RIDGELINE_INLINE Matrix by_feature(const Samples& rows) {
  check_memory("X, as a dense matrix,", rows.size(), rows.features(), 2);
  return rows.matrix();
}

}  // namespace ridgeline::detail
