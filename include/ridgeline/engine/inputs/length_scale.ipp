#pragma once

#include <ridgeline/core/length_scale.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_lengths(const LengthScale& lengths, Index features) {
  if (lengths.size() != 1 && lengths.size() != features) {
    reject("length_scale has ", lengths.size(), " entries but X has ", features, " columns");
  }
  for (Index j = 0; j < lengths.size(); ++j) check_positive("length_scale", lengths[j]);
}

RIDGELINE_INLINE Vector inverse_lengths(const LengthScale& lengths, Index features) {
  check_lengths(lengths, features);
  Vector inverse(features);
  for (Index j = 0; j < features; ++j) inverse[j] = 1 / lengths[j];
  return inverse;
}

}  // namespace ridgeline::detail
