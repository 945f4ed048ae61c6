#pragma once

#include <ridgeline/core/bounds.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_bounds(const std::string& name, const Bounds& bounds) {
  if (bounds.lower() >= 0 && bounds.lower() <= bounds.upper() && bounds.lower() < infinity && bounds.upper() > 0)
    return;
  reject(at_setting(name + "_bounds"), " must be a range of positive numbers, got {", bounds.lower(), ", ",
         bounds.upper(), "}");
}

RIDGELINE_INLINE void check_bounds(const std::string& name, const Bounds& bounds, bool tune) {
  check_bounds(name, bounds);
  if (!tune && (bounds.lower() > 0 || bounds.upper() < infinity))
    reject(at_setting(name + "_bounds"), " needs tune = true");
}

}  // namespace ridgeline::detail
