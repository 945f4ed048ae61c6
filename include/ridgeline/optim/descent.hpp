#pragma once

#include <ridgeline/optim/line_search.hpp>
#include <ridgeline/optim/optimizer.hpp>

namespace ridgeline::detail {

/// Counts the iterations in which neither the value nor the optimality reaches a new low.
class Patience {
 public:
  explicit Patience(int limit) : limit_(limit) {}

  /// A value well above the best is a method taking a detour, not one stuck in rounding.
  [[nodiscard]] bool is_exhausted(double value, double optimality) {
    const double noise = value_noise * std::abs(value);
    const bool idle = std::abs(value - best_value_) <= noise && !(optimality < best_optimality_);
    idle_ = idle ? idle_ + 1 : 0;
    if (value < best_value_ - noise) best_value_ = value;
    best_optimality_ = std::min(best_optimality_, optimality);
    return idle_ >= limit_;
  }

 private:
  int limit_;
  int idle_ = 0;
  double best_value_ = infinity;
  double best_optimality_ = infinity;
};

template <Differentiable F>
Point evaluate_start(F& f, Vector x0) {
  Point at = evaluate(f, std::move(x0));
  if (!is_finite(at)) reject("the objective or its gradient is not finite at the starting point");
  return at;
}

/// Only overflow stops a fall this far.
inline constexpr double bottomless = -1e300;

/// Whether a run that began at the value `first` and ended at `last` blew up.
inline bool blew_up(double first, double last) {
  constexpr double growth = 100;  // noisy steps near an optimum do not come close to this
  return !(last <= first + growth * std::abs(first)) && !(first == 0 && last < 1);
}

/// The value that a blow-up is measured from. An objective with a `null_value()` is not judged by a lucky start.
template <Differentiable F>
double reference_value(const F& f, double first) {
  if constexpr (requires { f.null_value(); }) return std::max(first, f.null_value());
  return first;
}

inline Progress progress_of(const Report& report, const Vector& x) {
  return {.iteration = report.iterations,
          .objective = report.objective,
          .optimality = report.optimality,
          .x = {x.data(), static_cast<std::size_t>(x.size())}};
}

/// The loop of every deterministic optimizer: `step(at)` moves the point, and this decides when to stop.
/// Where the gradient is small, `leave_saddle(at)` may still find a lower point. A run that diverges returns the best
/// point that it saw.
template <Differentiable F, class Settings, class TakeStep, class LeaveSaddle = bool (*)(Point&)>
Minimum descend(
    const char* name, const Settings& settings, F& f, Vector x0, const IterationCallback& on_iteration, TakeStep step,
    LeaveSaddle leave_saddle = [](Point&) { return false; }) {
  constexpr int most_idle = 500;  // methods with momentum circle an optimum for hundreds of steps
  check_stopping_rule(settings.tolerance, settings.max_iterations);
  if (is_smooth_only<Settings> && has_penalty(f)) {
    reject(name, " needs a smooth objective: for an L1 penalty or bounds use Auto or ProximalGradient");
  }
  Point at = evaluate_start(f, std::move(x0));
  Report report{.objective = total_value(f, at), .optimality = optimality(f, at), .solver = name};
  const double first = reference_value(f, report.objective);
  Minimum best{at.x, report};
  Patience patience(most_idle);
  const auto run = [&] {
    bool wanted = true;
    while (true) {
      const bool is_flat = report.optimality <= settings.tolerance;
      Point beyond = is_flat ? at : Point{};
      if (is_flat && !leave_saddle(beyond)) return Status::converged;
      if (!wanted) return Status::cancelled;
      if (patience.is_exhausted(report.objective, report.optimality)) return Status::stalled;
      if (report.iterations == settings.max_iterations) {
        return blew_up(first, report.objective) ? Status::diverged : Status::max_iterations;
      }
      if (is_flat) at = std::move(beyond);
      const Step outcome = is_flat ? Step::taken : step(at);
      if (outcome == Step::failed) return Status::stalled;
      ++report.iterations;
      if (outcome == Step::unbounded || !is_finite(at)) return Status::diverged;
      report.objective = total_value(f, at);
      report.optimality = optimality(f, at);
      if (report.objective < best.report.objective) best = {at.x, report};
      wanted = on_iteration(progress_of(report, at.x));
    }
  };
  report.status = run();

  if (report.status == Status::stalled && report.objective < bottomless) report.status = Status::diverged;
  if (report.status != Status::diverged) return {std::move(at.x), std::move(report)};
  best.report.status = report.status;
  best.report.iterations = report.iterations;
  return best;
}

}  // namespace ridgeline::detail
