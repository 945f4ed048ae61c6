#pragma once

#include <cmath>
#include <ridgeline/core/checks.hpp>
#include <vector>

namespace ridgeline::detail {

inline void check_grid(int count, double min_ratio) {
  check_at_least("count", count, 1);
  check_positive("min_ratio", min_ratio);
  check_fraction("min_ratio", min_ratio);
}

/// `count` values from `first` to `ratio` times that, evenly spaced in the logarithm.
inline std::vector<double> geometric_grid(double first, double ratio, int count) {
  std::vector<double> grid(count, first);
  for (int i = 1; i < count; ++i) grid[i] *= std::pow(ratio, static_cast<double>(i) / (count - 1));
  return grid;
}

}  // namespace ridgeline::detail
