#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/core/checks.hpp>
#include <vector>

namespace ridgeline::detail {

/// For settings that give their penalties as `count` and `min_ratio`, or as `lambdas`.
template <class Settings>
void check_grid(const Settings& settings) {
  check_at_least("count", settings.count, 1);
  check_positive("min_ratio", settings.min_ratio);
  check_fraction("min_ratio", settings.min_ratio);
  const std::vector<double>& lambdas = settings.lambdas;
  if (lambdas.empty()) return;
  for (const double lambda : lambdas) check_nonnegative("each of lambdas", lambda);
  if (!std::is_sorted(lambdas.rbegin(), lambdas.rend())) reject("lambdas must fall");
  const Settings defaults{};
  if (settings.count != defaults.count || settings.min_ratio != defaults.min_ratio)
    reject("lambdas takes the place of count and min_ratio: give one or the other");
}

/// `count` values from `first` to `ratio` times that, evenly spaced in the logarithm.
inline std::vector<double> geometric_grid(double first, double ratio, int count) {
  std::vector<double> grid(count, first);
  for (int i = 1; i < count; ++i) grid[i] *= std::pow(ratio, static_cast<double>(i) / (count - 1));
  return grid;
}

}  // namespace ridgeline::detail
