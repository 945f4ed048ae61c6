#pragma once

#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double Random::normal() {
  const double radius = std::sqrt(-2 * std::log(1 - uniform()));
  return radius * std::cos(2 * std::numbers::pi * uniform());
}

RIDGELINE_INLINE Matrix Random::normal(Index rows, Index cols) {
  Matrix draws(rows, cols);
  for (Index i = 0; i < draws.size(); ++i) draws(i) = normal();
  return draws;
}

}  // namespace ridgeline::detail
