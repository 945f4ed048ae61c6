#pragma once

#include <cmath>
#include <ridgeline/linalg/tile.hpp>

namespace ridgeline::detail {

/// Turns a covariance's root into that of the covariance whose inverse is larger by `precision * x x'` (Potter, 1963).
/// `u` is `root' x`, and `pull` is `root u`.
inline void add_precision(Matrix& root, double precision, const Vector& u, const Vector& pull) {
  const double growth = std::sqrt(1 + precision * dot(u, u));
  for (Index j = 0; j < u.size(); ++j) add_scaled(column(root, j), -precision / (growth * (growth + 1)) * u[j], pull);
}

}  // namespace ridgeline::detail
