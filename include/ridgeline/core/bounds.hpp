#pragma once

#include <ridgeline/core/checks.hpp>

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

inline void check_bounds(const std::string& name, const Bounds& bounds) {
  if (bounds.lower() >= 0 && bounds.lower() <= bounds.upper() && bounds.lower() < infinity && bounds.upper() > 0)
    return;
  reject(name, "_bounds must be a range of positive numbers, got {", bounds.lower(), ", ", bounds.upper(), "}");
}

/// For an estimator's own setting. A kernel keeps its bounds wherever it goes, tuned or not.
inline void check_bounds(const std::string& name, const Bounds& bounds, bool tune) {
  check_bounds(name, bounds);
  if (!tune && (bounds.lower() > 0 || bounds.upper() < infinity)) reject(name, "_bounds needs tune = true");
}

}  // namespace detail
}  // namespace ridgeline
