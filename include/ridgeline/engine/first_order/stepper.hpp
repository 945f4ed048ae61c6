#pragma once

#include <ridgeline/engine/any_objective.hpp>
#include <ridgeline/engine/first_order/update_state.hpp>
#include <ridgeline/engine/heartbeat.hpp>

namespace ridgeline::detail {

inline void check_settings(const StochasticMethod& method) {
  check_positive("learning_rate", method.learning_rate);
  check_at_least("batch_size", method.batch_size, 1);
  check_at_least("epochs", method.epochs, 0);
  if (method.with_replacement && !method.shuffle)
    reject(at_setting("with_replacement"), " draws at random, so it needs shuffle");
  check_seed(method.seed, method.shuffle, "shuffle = true");
}

/// Takes a rule's steps on the whole of x, each followed by the penalty's proximal map.
class Stepper {
 public:
  Stepper(const StochasticMethod& method, const Vector& x0)
      : rule_(method.rule, x0), x_(x0), gradient_(x0), by_rate_(is_by_rate(method.average)) {
    if (method.average) mean_ = x0;
  }

  /// `f` is an `AnyObjective` or a `LinearSum`.
  template <class F>
  void step(F& f, Batch batch, double rate) {
    if (by_rate_) add_to_mean(rate);
    gradient_.setZero();
    f.batch_gradient(rule_.look_ahead(x_), batch, gradient_);
    check_gradient_size(gradient_, x_);
    rule_.update(x_, gradient_, rate);
    if (!f.is_smooth()) {
      Vector& lengths = gradient_;  // which has been used
      rule_.write_lengths(rate, lengths);
      f.prox(x_, lengths);
    }
    if (mean_.size() > 0 && !by_rate_) add_to_mean(1);
  }

  /// The last iterate, or their mean.
  [[nodiscard]] const Vector& result() const { return mean_.size() > 0 ? mean_ : x_; }

  static void archive(auto& self, auto& archive) {
    archive("rule", self.rule_)("x", self.x_)("mean", self.mean_)("total", self.total_);
  }

 private:
  void add_to_mean(double weight) {
    total_ += weight;
    mean_ = (1 - weight / total_) * mean_ + weight / total_ * x_;
  }

  UpdateState rule_;
  Vector x_;
  Vector gradient_;
  bool by_rate_;
  Vector mean_;
  double total_ = 0;
};

/// Counts steps and epochs, which set the rate.
struct Clock {
  Index steps = 0;
  Index epochs = 0;

  /// One epoch: a step for each minibatch of the terms in `order`.
  template <class AnyStepper, class F>
  void run_epoch(const StochasticMethod& method, AnyStepper& stepper, F& f, Batch order) {
    const auto size = static_cast<std::size_t>(method.batch_size);
    for (std::size_t first = 0; first < order.size(); first += size) {
      constexpr Index steps_per_pulse = 256;  // reading the clock would slow a short step
      if (steps % steps_per_pulse == 0) Heartbeat::pulse();
      const Batch batch = order.subspan(first, std::min(size, order.size() - first));
      if constexpr (requires { stepper.prefetch(f, order, first); }) {
        for (std::size_t at = first; at < first + batch.size(); ++at) stepper.prefetch(f, order, at);
      }
      stepper.step(f, batch, method.learning_rate * method.schedule(steps++, epochs));
    }
    ++epochs;
  }
};

}  // namespace ridgeline::detail
