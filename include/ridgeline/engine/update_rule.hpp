#pragma once

#include <array>
#include <ridgeline/optim/averaging.hpp>
#include <ridgeline/optim/schedule.hpp>

namespace ridgeline::detail {

/// How a stochastic optimizer turns a gradient into a step. Each kind reads only the settings that it has.
struct UpdateRule {
  enum class Kind { sgd, momentum, adagrad, rmsprop, adam };

  Kind kind;
  double momentum = 0;  ///< Adam's beta1
  bool nesterov = false;
  double decay = 0;  ///< of the squared gradients: Adam's beta2
  double epsilon = 0;

  [[nodiscard]] const char* name() const {
    return std::array{"SGD", "Momentum", "AdaGrad", "RMSProp", "Adam"}[static_cast<std::size_t>(kind)];
  }

  /// Whether each coordinate has a step length of its own.
  [[nodiscard]] bool is_adaptive() const { return kind != Kind::sgd && kind != Kind::momentum; }
};

/// The settings of any stochastic optimizer; see `SGD`.
struct StochasticMethod {
  UpdateRule rule;
  double learning_rate;
  int batch_size;
  int epochs;
  Schedule schedule;
  Averaging average;
  bool shuffle;
  bool with_replacement;
  std::uint64_t seed;
};

template <class Method>
concept Stochastic = requires(const Method& method) {
  { update_rule(method) } -> std::same_as<UpdateRule>;
};

template <Stochastic Method>
StochasticMethod stochastic_method(const Method& m) {
  return {update_rule(m), m.learning_rate, m.batch_size,       m.epochs, m.schedule,
          m.average,      m.shuffle,       m.with_replacement, m.seed};
}

}  // namespace ridgeline::detail
