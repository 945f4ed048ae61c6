#pragma once

#include <ridgeline/engine/stochastic.hpp>
#include <ridgeline/views/erased_objective.hpp>

namespace ridgeline {

/// AdaGrad (Duchi, Hazan and Singer, 2011):  G <- G + g^2,  x <- x - rate * g / (sqrt(G) + epsilon).
///
/// Rare features get long steps, which suits text. In an estimator g is the loss's gradient, and the whole
/// penalty is applied by a proximal step, as in that paper.
struct AdaGrad {
  [[no_unique_address]] detail::ByName by_name{};
  double learning_rate = 0.1;
  double epsilon = 1e-8;
  /// This and the rest are as in `SGD`.
  int batch_size = 1;
  int epochs = 10;
  Schedule schedule{};
  Averaging average{};
  bool shuffle = true;
  bool with_replacement = false;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("learning_rate", self.learning_rate)("epsilon", self.epsilon)("batch_size", self.batch_size);
    list("epochs", self.epochs)("schedule", self.schedule)("average", self.average)("shuffle", self.shuffle);
    list("with_replacement", self.with_replacement)("seed", self.seed);
  }

  template <Differentiable F>
  Minimum minimize(F& f, const Eigen::VectorXd& x0, const IterationCallback& on_iteration) const {
    return detail::run_stochastic(detail::stochastic_method(*this), detail::erased_objective(f), x0, on_iteration);
  }

 private:
  friend detail::UpdateRule update_rule(const AdaGrad& method) {
    return {.kind = detail::UpdateRule::Kind::adagrad, .epsilon = method.epsilon};
  }
};

}  // namespace ridgeline
