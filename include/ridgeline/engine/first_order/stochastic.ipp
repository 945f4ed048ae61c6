#pragma once

#include <ridgeline/engine/first_order/linear_stepper.hpp>
#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/stochastic.hpp>

namespace ridgeline::detail {

/// `run_epoch(order)` steps through the terms in that order, and returns the result so far.
inline Minimum run_epochs(const StochasticMethod& method, const AnyObjective& f, const Vector& x0,
                          const IterationCallback& on_iteration, FunctionRef<Vector(Batch)> run_epoch) {
  const auto measured = [&](Point at) -> Minimum {
    Report report{.objective = infinity, .solver = method.rule.name()};
    if (is_finite(at)) {
      report.objective = total_value(f, at);
      report.optimality = optimality(f, at);
    }
    return {std::move(at.x), std::move(report)};
  };
  // An objective with a value of its own to judge by needs the start only after a blow-up.
  const double null_value = f.null_value();
  std::optional<Minimum> start;
  if (null_value == -infinity || method.epochs == 0) start = measured(evaluate_start(f, x0));
  Minimum last = start.value_or(Minimum{});
  Minimum best{{}, {.objective = infinity}};

  const Index terms = f.terms();
  Indices order = identity_order(terms);
  Random random(method.seed);
  for (int epoch = 1; epoch <= method.epochs && last.report.status == Status::completed; ++epoch) {
    if (method.with_replacement) {
      for (Index& term : order) term = random.below(terms);
    } else if (method.shuffle) {
      random.shuffle(order.data(), terms);
    }
    Vector x = run_epoch(order);
    const bool finite = std::isfinite(x.lpNorm<1>());
    if (finite && !on_iteration && epoch < method.epochs) continue;
    last = measured(finite ? evaluate(f, std::move(x)) : Point{.x = std::move(x), .value = infinity});
    last.report.iterations = epoch;
    if (last.report.objective == infinity) break;
    if (on_iteration && last.report.objective < best.report.objective) best = last;
    if (!on_iteration(progress_of(last.report, last.x))) last.report.status = Status::cancelled;
  }
  if (!start && !blew_up(std::max(0.0, null_value), last.report.objective)) return last;
  if (!start) start = measured(evaluate_start(f, x0));
  if (!blew_up(std::max(start->report.objective, null_value), last.report.objective)) return last;
  if (start->report.objective <= best.report.objective) best = std::move(*start);
  best.report.status = Status::diverged;
  best.report.iterations = last.report.iterations;
  return best;
}

RIDGELINE_INLINE Minimum run_stochastic(const StochasticMethod& method, const AnyObjective& f, const Vector& x0,
                                        const IterationCallback& on_iteration) {
  check_settings(method);
  check_at_least("terms()", f.terms(), 1);
  const auto run = [&](auto stepper, auto& terms) {
    Clock clock;
    return run_epochs(method, f, x0, on_iteration, [&](Batch order) -> Vector {
      clock.run_epoch(method, stepper, terms, order);
      return stepper.result();
    });
  };
  LinearSum* const sum = f.linear_sum();
  return sum != nullptr ? run(LinearStepper(method, *sum, x0), *sum) : run(Stepper(method, x0), f);
}

}  // namespace ridgeline::detail
