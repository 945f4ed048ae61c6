#pragma once

// The loop that all stochastic optimizers share. Each adds its settings and a `Rule`.

#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/optim/averaging.hpp>
#include <ridgeline/optim/descent.hpp>
#include <ridgeline/optim/schedule.hpp>

namespace ridgeline::detail {

using Batch = std::span<const Index>;

/// An optimizer's update and what it remembers. It is built from the settings and the first x, and has
///
/// - `name`;
/// - `update(x, gradient, rate)`;
/// - `archive`, as in `Access`, if it remembers anything;
/// - if it steps each coordinate by its own length, `scales()`: those lengths over the rate;
/// - if it wants its gradient elsewhere than at x, `look_ahead(x)`.
template <class Method>
class Rule;

template <class Method>
concept Stochastic = requires(const Method& method) {
  method.batch_size;
  Rule<Method>::name;
};

template <Stochastic Method>
void check_settings(const Method& method) {
  check_positive("learning_rate", method.learning_rate);
  check_at_least("batch_size", method.batch_size, 1);
  check_at_least("epochs", method.epochs, 0);
  if (method.with_replacement && !method.shuffle) reject("with_replacement draws at random, so it needs shuffle");
  check_seed(method.seed, method.shuffle, "shuffle = true");
}

/// Takes a rule's steps on the whole of x, each followed by the penalty's proximal map.
template <Stochastic Method>
class Stepper {
 public:
  Stepper(const Method& method, const Vector& x0)
      : rule_(method, x0), x_(x0), gradient_(x0), by_rate_(is_by_rate(method.average)) {
    if (method.average) mean_ = x0;
  }

  template <class F>
  void step(F& f, Batch batch, double rate) {
    if (by_rate_) add_to_mean(rate);
    gradient_.setZero();
    if constexpr (requires { rule_.look_ahead(x_); }) {
      differentiate(f, rule_.look_ahead(x_), batch);
    } else {
      differentiate(f, x_, batch);
    }
    rule_.update(x_, gradient_, rate);
    if constexpr (requires { f.prox(x_, x_); }) {
      if (has_penalty(f)) f.prox(x_, lengths(rate));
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

  /// An objective that is no finite sum is its own single term.
  template <class F>
  void differentiate(F& f, const Vector& at, Batch batch) {
    if constexpr (requires { f.batch_gradient(at, batch, gradient_); }) {
      f.batch_gradient(at, batch, gradient_);
    } else {
      f(at, gradient_);
    }
    check_gradient_size(gradient_, at);
  }

  /// They take the place of the gradient, which has been used.
  [[nodiscard]] const Vector& lengths(double rate) {
    if constexpr (requires { rule_.scales(); }) return gradient_ = rate * rule_.scales();
    return gradient_.setConstant(rate);
  }

  Rule<Method> rule_;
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
  template <Stochastic Method, class AnyStepper, class F>
  void run_epoch(const Method& method, AnyStepper& stepper, F& f, Batch order) {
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

/// Runs the epochs. An objective may bring its own `stepper`, which exploits its structure. The value costs a
/// pass, so it is computed after an epoch only if someone listens. A run that diverges returns the best point
/// that it evaluated.
template <Stochastic Method, Differentiable F>
Minimum run_stochastic(const Method& method, F& f, const Vector& x0, const IterationCallback& on_iteration) {
  check_settings(method);
  Index terms = 1;
  if constexpr (FiniteSum<F>) terms = f.terms();
  check_at_least("terms()", terms, 1);
  auto stepper = [&] {
    if constexpr (requires { f.stepper(method, x0); }) {
      return f.stepper(method, x0);
    } else {
      return Stepper<Method>(method, x0);
    }
  }();
  const auto measured = [&](Point at) -> Minimum {
    Report report{.objective = infinity, .solver = Rule<Method>::name};
    if (is_finite(at)) {
      report.objective = total_value(f, at);
      report.optimality = optimality(f, at);
    }
    return {std::move(at.x), std::move(report)};
  };
  // An objective with a value of its own to judge by needs the start only after a blow-up.
  std::optional<Minimum> start;
  if (!requires { f.null_value(); } || method.epochs == 0) start = measured(evaluate_start(f, x0));
  Minimum last = start.value_or(Minimum{});
  Minimum best{{}, {.objective = infinity}};

  Indices order = identity_order(terms);
  Random random(method.seed);
  Clock clock;
  for (int epoch = 1; epoch <= method.epochs && last.report.status == Status::completed; ++epoch) {
    if (method.with_replacement) {
      for (Index& term : order) term = random.below(terms);
    } else if (method.shuffle) {
      random.shuffle(order.data(), terms);
    }
    clock.run_epoch(method, stepper, f, order);
    Vector x = stepper.result();
    const bool finite = std::isfinite(x.lpNorm<1>());
    if (finite && !on_iteration && epoch < method.epochs) continue;
    last = measured(finite ? evaluate(f, std::move(x)) : Point{.x = std::move(x), .value = infinity});
    last.report.iterations = epoch;
    if (last.report.objective == infinity) break;
    if (on_iteration && last.report.objective < best.report.objective) best = last;
    if (!on_iteration(progress_of(last.report, last.x))) last.report.status = Status::cancelled;
  }
  if (!start && !blew_up(reference_value(f, 0), last.report.objective)) return last;
  if (!start) start = measured(evaluate_start(f, x0));
  if (!blew_up(reference_value(f, start->report.objective), last.report.objective)) return last;
  if (start->report.objective <= best.report.objective) best = std::move(*start);
  best.report.status = Status::diverged;
  best.report.iterations = last.report.iterations;
  return best;
}

}  // namespace ridgeline::detail
