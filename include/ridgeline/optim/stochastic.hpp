#pragma once

// The loop that all stochastic optimizers share. Each adds its settings and a `Rule`.

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <ridgeline/core/random.hpp>
#include <ridgeline/optim/descent.hpp>
#include <ridgeline/optim/schedule.hpp>
#include <span>

namespace ridgeline::detail {

using Batch = std::span<const Index>;

/// An optimizer's update and what it remembers. It is built from the settings and the first x, and has
///
/// - `name`;
/// - `update(x, gradient, rate)`;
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
}

/// Takes a rule's steps on the whole of x, each followed by the penalty's proximal map.
template <Stochastic Method>
class Stepper {
 public:
  Stepper(const Method& method, const Vector& x0) : rule_(method, x0), x_(x0), gradient_(x0) {
    if (method.average) mean_ = x0;
  }

  template <class F>
  void step(F& f, Batch batch, double rate) {
    fill(gradient_, 0);
    if constexpr (requires { rule_.look_ahead(x_); }) {
      differentiate(f, rule_.look_ahead(x_), batch);
    } else {
      differentiate(f, x_, batch);
    }
    rule_.update(x_, gradient_, rate);
    if constexpr (requires { f.prox(x_, x_); }) {
      if (has_penalty(f)) f.prox(x_, lengths(rate));
    }
    if (mean_.size() == 0) return;
    const double share = 1 / static_cast<double>(++count_);
    multiply(mean_, 1 - share);
    add_scaled(mean_, share, x_);
  }

  /// The last iterate, or the mean of all after the start.
  [[nodiscard]] Vector result() const { return mean_.size() > 0 ? mean_ : x_; }

 private:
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

  [[nodiscard]] Vector lengths(double rate) const {
    if constexpr (requires { rule_.scales(); }) return product(rate, rule_.scales());
    return filled(x_.size(), rate);
  }

  Rule<Method> rule_;
  Vector x_;
  Vector gradient_;
  Vector mean_;
  Index count_ = 0;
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
      const Batch batch = order.subspan(first, std::min(size, order.size() - first));
      if constexpr (requires { stepper.prefetch(f, order, first); }) {
        for (std::size_t at = first; at < first + batch.size(); ++at) stepper.prefetch(f, order, at);
      }
      stepper.step(f, batch, method.learning_rate * method.schedule(steps++, epochs));
    }
    ++epochs;
  }
};

inline Indices identity_order(Index count) {
  Indices order(count);
  std::iota(order.begin(), order.end(), 0);
  return order;
}

/// Runs the epochs. An objective may bring its own `stepper`, which exploits its structure. The value costs a
/// pass, so it is computed after an epoch only if someone listens. A run that diverges returns the best point
/// that it evaluated.
template <Stochastic Method, Differentiable F>
Minimum run_stochastic(const Method& method, F& f, Vector x0, const IterationCallback& on_iteration) {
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
  Point at = evaluate_start(f, std::move(x0));
  Report report{.objective = total_value(f, at), .optimality = optimality(f, at), .solver = Rule<Method>::name};
  const double first = reference_value(f, report.objective);
  Minimum best{at.x, report};

  Indices order = identity_order(terms);
  Random random(method.seed);
  Clock clock;
  while (report.status == Status::completed && report.iterations < method.epochs) {
    if (method.shuffle) random.shuffle(order.data(), terms);
    clock.run_epoch(method, stepper, f, order);
    ++report.iterations;
    at.x = stepper.result();
    const bool finite = std::isfinite(sum_abs(at.x));
    if (finite && !on_iteration && report.iterations < method.epochs) continue;
    if (finite) at = evaluate(f, std::move(at.x));
    if (!finite || !is_finite(at)) {
      report.objective = infinity;
      break;
    }
    report.objective = total_value(f, at);
    report.optimality = optimality(f, at);
    if (report.objective < best.report.objective) best = {at.x, report};
    if (!on_iteration(progress_of(report, at.x))) report.status = Status::cancelled;
  }
  if (!blew_up(first, report.objective)) return {std::move(at.x), std::move(report)};
  best.report.status = Status::diverged;
  best.report.iterations = report.iterations;
  return best;
}

}  // namespace ridgeline::detail
