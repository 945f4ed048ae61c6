#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

class Monitor;
struct Estimate;
struct Situation;
struct Subproblem;

/// One way to solve a `Problem`. `Auto` goes through a problem's list of them, and runs each that suits until one ends
/// the fit.
struct Algorithm {
  std::string_view name;
  /// Decides from the shape of the rows and the properties of the loss and the penalty alone.
  bool (*suits)(const Situation& situation);
  /// Improves `estimate`. Returns true if the fit is over, and false if the next algorithm should go on.
  bool (*run)(const Subproblem& part, const Situation& situation, Monitor& monitor, Estimate& estimate);
};

using Algorithms = std::vector<Algorithm>;

}  // namespace ridgeline::detail
