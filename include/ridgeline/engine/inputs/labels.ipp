#pragma once

#include <ridgeline/core/labels.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_are_classes(Index classes, Index rows, bool has_fractions) {
  const bool are_measurements = has_fractions && (classes > 20 || (classes > 5 && 2 * classes > rows));
  const bool are_too_small = (classes > 20 && 5 * classes > 4 * rows) || (classes >= 100 && 3 * classes > rows);
  if (are_measurements || are_too_small) {
    reject(at_setting("y"), " has ", classes, " different values in ", rows,
           " rows, so they are no classes: to predict a measurement, use a regression");
  }
  if (classes > most_classes) reject(at_setting("y"), " has ", classes, " classes, and the limit is ", most_classes);
}

}  // namespace ridgeline::detail
