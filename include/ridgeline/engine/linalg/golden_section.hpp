#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

/// An interval around the minimum of a convex function, with the best point known in it and the value there.
struct Bracket {
  double low;
  double best;
  double high;
  double least;

  /// Takes that many golden sections, each of which evaluates `f` once.
  void narrow(const auto& f, int sections) {
    for (int section = 0; section < sections; ++section) {
      const double trial = best + (2 - std::numbers::phi) * (high - best >= best - low ? high - best : low - best);
      const double reached = f(trial);
      if (reached < least) {
        (trial > best ? low : high) = std::exchange(best, trial);
        least = reached;
      } else {
        (trial > best ? high : low) = trial;
      }
    }
  }
};

}  // namespace ridgeline::detail
