#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// The share of the decrease that the slope promises which a step must deliver (Armijo's constant).
inline constexpr double sufficient_decrease = 1e-4;

/// Differences in a value below this, relative to it, may be rounding.
inline constexpr double value_noise = 64 * epsilon;

/// How a backtracking search ended. It converts to true if a step was accepted.
struct BacktrackingResult {
  bool accepted;
  int halvings;   ///< the number of lengths that were refused
  double length;  ///< the accepted one, or else the one that would have been tried next

  explicit operator bool() const { return accepted; }
};

/// The backtracking line search (Nocedal and Wright, 2006, algorithm 3.1). It offers `length`, half of it, and so on to
/// `try_step`, which takes the step and returns true if it is good enough. It gives up after `most_trials`.
///
///     backtracking_search(1, 60, [&](double t) { return f(x + t * d) <= f(x) + sufficient_decrease * t * slope; });
inline BacktrackingResult backtracking_search(double length, int most_trials, FunctionRef<bool(double)> try_step) {
  for (int halvings = 0; halvings < most_trials; ++halvings, length /= 2) {
    if (try_step(length)) return {true, halvings, length};
  }
  return {false, most_trials, length};
}

}  // namespace ridgeline::detail
