#pragma once

#include <ridgeline/core/fit_options.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_no_start(const FitOptions& options, const char* who) {
  if (!options.start.empty()) reject(who, " takes no start");
}

RIDGELINE_INLINE void check_no_start_or_offset(const FitOptions& options, const char* who) {
  check_no_start(options, who);
  check_no_offset(options.offset, who);
}

}  // namespace ridgeline::detail
