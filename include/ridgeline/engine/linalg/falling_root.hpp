#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// Where `f` falls through zero, to within `tolerance`; or the end of [low, high] beyond which it does. Growing steps
/// from `start` bracket the root, and the Illinois form of the false position method closes in. The first step is
/// f(start), but at most 1, so it is a step of fixed-point iteration if f(t) = g(t) - t.
inline double falling_root(FunctionRef<double(double)> f, double start, double low, double high, double tolerance) {
  constexpr int most_steps = 100;
  double a = std::clamp(start, low, high);
  double at_a = f(a);
  double b = a;
  double at_b = at_a;
  for (double step = std::clamp(std::abs(at_a), tolerance, 1.0); at_a * at_b > 0; step *= 4) {
    if (b == (at_b > 0 ? high : low)) return b;
    a = std::exchange(b, std::clamp(b + std::copysign(step, at_b), low, high));
    at_a = std::exchange(at_b, f(b));
  }
  for (int steps = 0; steps < most_steps && std::abs(at_b) > 0; ++steps) {
    const double next = b - at_b * (b - a) / (at_b - at_a);
    if (!(std::abs(next - b) > tolerance)) break;
    const double at_next = f(next);
    if (at_next * at_b < 0) {
      a = b;
      at_a = at_b;
    } else {
      at_a /= 2;
    }
    b = next;
    at_b = at_next;
  }
  return b;
}

}  // namespace ridgeline::detail
