#pragma once

#include <ridgeline/engine/minimize/line_search.hpp>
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

/// Only overflow stops a fall this far.
inline constexpr double bottomless = -1e300;

/// Whether a run that began at the value `first` and ended at `last` blew up.
inline bool blew_up(double first, double last) {
  constexpr double growth = 100;  // noisy steps near an optimum do not come close to this
  return !(last <= first + growth * std::abs(first)) && !(first == 0 && last < 1);
}

inline Progress progress_of(const Report& report, const Vector& x) {
  return {.iteration = report.iterations,
          .objective = report.objective,
          .optimality = report.optimality,
          .x = {x.data(), static_cast<std::size_t>(x.size())}};
}

struct DescentSettings {
  const char* name;
  double tolerance;
  int max_iterations;
  bool smooth_only = true;
};

/// The loop of every deterministic optimizer: `step(at)` moves the point, and this decides when to stop.
/// Where the gradient is small, `leave_saddle(at)` may still find a lower point. A run that diverges returns the best
/// point that it saw.
inline Minimum descend(
    const DescentSettings& settings, const AnyObjective& f, const Vector& x0, const IterationCallback& on_iteration,
    FunctionRef<Step(Point&)> step, FunctionRef<bool(Point&)> leave_saddle = [](Point&) { return false; }) {
  constexpr int most_idle = 500;  // methods with momentum circle an optimum for hundreds of steps
  check_stopping_rule(settings.tolerance, settings.max_iterations);
  if (settings.smooth_only && !f.is_smooth()) {
    reject(settings.name, " needs a smooth objective: for an L1 penalty or bounds use Auto or ProximalGradient");
  }
  Point at = evaluate_start(f, x0);
  Report report{.objective = total_value(f, at), .optimality = optimality(f, at), .solver = settings.name};
  const double first = std::max(report.objective, f.null_value());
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
