#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

namespace detail {

/// `soft_threshold` without its check, for inner loops. A NaN stays one.
constexpr double soft_threshold(double z, double threshold) {
  if (z >= -threshold && z <= threshold) return 0;
  return z > 0 ? z - threshold : z + threshold;
}

}  // namespace detail

/// sign(z) max(|z| - threshold, 0): the minimizer of (x - z)^2 / 2 + threshold |x|.
[[nodiscard]] inline double soft_threshold(double z, double threshold) {
  detail::check_nonnegative("threshold", threshold);
  return detail::soft_threshold(z, threshold);
}

/// The same for each entry.
template <class Derived>
[[nodiscard]] typename Derived::PlainObject soft_threshold(const Eigen::DenseBase<Derived>& z, double threshold) {
  using Scalar = typename Derived::Scalar;
  detail::check_nonnegative("threshold", threshold);
  return z.derived().unaryExpr(
      [=](Scalar entry) { return static_cast<Scalar>(detail::soft_threshold(entry, threshold)); });
}

}  // namespace ridgeline
