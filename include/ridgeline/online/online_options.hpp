#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/losses/constraint.hpp>

namespace ridgeline {

/// The last argument of `OnlineLearner`'s constructor.
struct OnlineOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// The coefficients are projected onto it after each step.
  Constraint constraint{};
  /// A model to go on from.
  Start start{};
  /// Told if the learner diverges, or if a setting has no effect on it.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

}  // namespace ridgeline
