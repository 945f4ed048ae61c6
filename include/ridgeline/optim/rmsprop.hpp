#pragma once

#include <ridgeline/engine/stochastic.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// RMSProp:  G <- decay * G + (1 - decay) * g^2,  x <- x - rate * g / (sqrt(G) + epsilon).
///
/// Its steps never shrink by themselves, so it needs a falling schedule to converge.
struct RMSProp {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  double decay = 0.9;
  double epsilon = 1e-8;
  /// This and the rest are as in `SGD`.
  int batch_size = 32;
  int epochs = 10;
  Schedule schedule{};
  Averaging average{};
  bool shuffle = true;
  bool with_replacement = false;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("learning_rate", self.learning_rate)("decay", self.decay)("epsilon", self.epsilon);
    list("batch_size", self.batch_size)("epochs", self.epochs)("schedule", self.schedule)("average", self.average);
    list("shuffle", self.shuffle)("with_replacement", self.with_replacement)("seed", self.seed);
  }

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return detail::run_stochastic(detail::stochastic_method(*this), detail::erased_objective(f), x0, on_iteration);
  }

 private:
  friend detail::UpdateRule update_rule(const RMSProp& method) {
    return {.kind = detail::UpdateRule::Kind::rmsprop, .decay = method.decay, .epsilon = method.epsilon};
  }
};

}  // namespace ridgeline
