#pragma once

#include <ridgeline/engine/stochastic.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// Stochastic gradient descent:  x <- x - rate * g, where g is the gradient on a minibatch.
///
///     ridgeline::SGD{.learning_rate = 0.1, .epochs = 20, .schedule = ridgeline::Schedule::inverse_sqrt()}
///
/// A rate above 2 / |x_i|^2 makes least squares diverge, so standardize features first.
struct SGD {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  /// The number of terms, or rows, whose mean gradient makes a step.
  int batch_size = 1;
  int epochs = 10;
  Schedule schedule{};
  Averaging average{};
  /// Draws a new order of the terms for each epoch.
  bool shuffle = true;
  /// Draws each term of an epoch independently, in place of that order.
  bool with_replacement = false;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("learning_rate", self.learning_rate)("batch_size", self.batch_size)("epochs", self.epochs);
    list("schedule", self.schedule)("average", self.average)("shuffle", self.shuffle);
    list("with_replacement", self.with_replacement)("seed", self.seed);
  }

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return detail::run_stochastic(detail::stochastic_method(*this), detail::erased_objective(f), x0, on_iteration);
  }

 private:
  friend detail::UpdateRule update_rule(const SGD& /*method*/) { return {.kind = detail::UpdateRule::Kind::sgd}; }
};

}  // namespace ridgeline
