#pragma once

#include <ridgeline/engine/linalg/rounding.hpp>

namespace ridgeline::detail {

/// (x - center) / scale. A constant feature has the scale 1, and its rounding must not come out as a feature that
/// varies about zero, where it would no longer look like rounding.
inline double centred_and_scaled(double x, double center, double scale, double input_epsilon) {
  return scale == 1 && equal_but_for_rounding(center, x, input_epsilon) ? 0.0 : (x - center) / scale;
}

}  // namespace ridgeline::detail
