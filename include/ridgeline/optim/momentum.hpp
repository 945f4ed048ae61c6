#pragma once

#include <ridgeline/engine/stochastic.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// SGD with momentum:  x <- x - rate * g + momentum * (x - the x before it).
struct Momentum {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.01;
  double momentum = 0.9;
  /// Takes g where the momentum alone would lead.
  bool nesterov = false;
  /// This and the rest are as in `SGD`.
  int batch_size = 32;
  int epochs = 10;
  Schedule schedule{};
  Averaging average{};
  bool shuffle = true;
  bool with_replacement = false;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("learning_rate", self.learning_rate)("momentum", self.momentum)("nesterov", self.nesterov);
    list("batch_size", self.batch_size)("epochs", self.epochs)("schedule", self.schedule)("average", self.average);
    list("shuffle", self.shuffle)("with_replacement", self.with_replacement)("seed", self.seed);
  }

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return detail::run_stochastic(detail::stochastic_method(*this), detail::erased_objective(f), x0, on_iteration);
  }

 private:
  friend detail::UpdateRule update_rule(const Momentum& method) {
    return {.kind = detail::UpdateRule::Kind::momentum, .momentum = method.momentum, .nesterov = method.nesterov};
  }
};

}  // namespace ridgeline
