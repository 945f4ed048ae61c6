#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// Where tuning may take a positive setting: `.noise_bounds = {1e-6, 1}`, or `.period_bounds = Bounds::fixed()`.
class Bounds {
 public:
  constexpr Bounds() = default;
  constexpr Bounds(double lower, double upper) : lower_(lower), upper_(upper) {}

  /// Leaves the setting as it was given.
  static constexpr Bounds fixed() {
    Bounds bounds;
    bounds.is_fixed_ = true;
    return bounds;
  }

  [[nodiscard]] constexpr double lower() const { return lower_; }
  [[nodiscard]] constexpr double upper() const { return upper_; }
  [[nodiscard]] constexpr bool is_fixed() const { return is_fixed_; }

 private:
  double lower_ = 0;
  double upper_ = detail::infinity;
  bool is_fixed_ = false;
};

namespace detail {

void check_bounds(const std::string& name, const Bounds& bounds);

/// For an estimator's own setting. A kernel keeps its bounds wherever it goes, tuned or not.
void check_bounds(const std::string& name, const Bounds& bounds, bool tune);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/bounds.ipp>
#endif
