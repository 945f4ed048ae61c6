#pragma once

// A matrix that is singular, or positive definite only up to rounding, has a Cholesky factor once a little "jitter" is
// added to its diagonal. Jitter biases the solution, so the least that works is used.

#include <initializer_list>
#include <optional>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// Adds this much jitter to the diagonal of a fresh copy of the matrix, absolutely or relatively as the caller sees
/// fit, and returns whether Cholesky's method then succeeds.
using TryFactor = FunctionRef<bool(double)>;

/// Returns the first of the rising `jitters` with which the matrix can be factored, or nothing if none is enough.
[[nodiscard]] inline std::optional<double> factor_with_jitter(std::initializer_list<double> jitters,
                                                              TryFactor try_factor) {
  for (const double jitter : jitters) {
    if (try_factor(jitter)) return jitter;
  }
  return std::nullopt;
}

/// The same for the jitters `first`, `first * growth`, and so on below `limit`. `first` must be positive.
[[nodiscard]] inline std::optional<double> factor_with_jitter(double first, double growth, double limit,
                                                              TryFactor try_factor) {
  double jitter = first;
  while (jitter < limit) {
    if (try_factor(jitter)) return jitter;
    jitter *= growth;
  }
  return std::nullopt;
}

}  // namespace ridgeline::detail
