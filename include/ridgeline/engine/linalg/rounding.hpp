#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// How far apart a few operations can leave two results for the number `x`, as with 0.3 and 0.1 + 0.2. `input_epsilon`
/// is that of the user's scalar. A column whose entries all lie within this of each other is constant.
inline double rounding_of(double x, double input_epsilon) {
  // A float has so few digits that real data, such as a timestamp, soon comes this close.
  const double roundings = input_epsilon > epsilon ? 4 : 8;
  return roundings * input_epsilon * std::abs(x);
}

inline bool equal_but_for_rounding(double a, double b, double input_epsilon) {
  return std::abs(a - b) <= rounding_of(a, input_epsilon);
}

/// Whether `values`, of which there is at least one, are constant in that sense.
inline bool is_constant(std::span<const double> values, double input_epsilon) {
  const auto [least, most] = std::minmax_element(values.begin(), values.end());
  return equal_but_for_rounding(*least, *most, input_epsilon);
}

}  // namespace ridgeline::detail
