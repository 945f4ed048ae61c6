#pragma once

#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/relative_error.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

/// The share of the objective that may be left to gain when an optimizer with no certificate says `converged`.
inline constexpr double unverified_share = 1e-4;

/// Keeps the report of one solve, whichever methods take part in it. It counts iterations against the budget, tells the
/// user, and sets the status.
class Monitor {
 public:
  static constexpr int no_limit = std::numeric_limits<int>::max();

  /// The user's objective is `factor` times the mean form. The methods see targets that are `target_unit` times the
  /// user's. `on_iteration` must outlive this object.
  Monitor(const Auto& settings, const IterationCallback& on_iteration, double factor = 1, double target_unit = 1)
      : settings_(settings), on_iteration_(&on_iteration), factor_(factor), target_unit_(target_unit) {
    check_stopping_rule(settings.tolerance, settings.max_iterations);
  }

  /// For a problem that a method solves on its way. Its objective means nothing to the user, so it shows none.
  static Monitor inner(const Auto& settings) {
    static const IterationCallback silent;
    Monitor monitor(settings, silent);
    monitor.is_inner_ = true;
    return monitor;
  }

  /// Whether the last optimality was a duality gap within the tolerance, which no conditioning can fool.
  bool has_certificate = false;
  /// The objective with all coefficients zero, in the methods' units.
  double null_value = 0;
  /// After `end_as_separable`, the features whose coefficients run off.
  Indices separating;
  /// If set, it is asked after each iteration whether to stop the method, which then ends as if cancelled.
  std::function<bool(int iteration)> interrupts;

  [[nodiscard]] double tolerance() const { return settings_.tolerance; }
  /// Whether that many operations may go into digits beyond the tolerance. A user who has loosened it gets fewer.
  [[nodiscard]] bool can_spare(double operations) const {
    return is_small(tolerance() > Auto{}.tolerance ? 32 * operations : operations);
  }
  [[nodiscard]] int max_iterations() const { return std::min(settings_.max_iterations, limit_); }
  [[nodiscard]] const Report& report() const { return report_; }
  [[nodiscard]] double reported_null_value() const { return in_user_units(null_value); }
  [[nodiscard]] double reported_outlier_loss() const { return in_user_units(outlier_loss_); }

  /// Sets the share of the objective that the methods do not see, because outlying targets are clipped.
  void set_outlier_loss(double loss) {
    report_.objective += in_user_units(loss - outlier_loss_);
    outlier_loss_ = loss;
  }

  /// Gives the next method a fresh chance to make progress, for at most that many more `iterations`.
  void begin_method(int iterations) {
    limit_ = iterations == no_limit ? no_limit : report_.iterations + iterations;
    patience_ = Patience(most_idle);
  }
  void name_method(const char* name) { report_.solver = name; }
  void set_rank(Index rank) { report_.rank = rank; }

  void record(double value, double optimality) {
    report_.objective = reported(value);
    report_.optimality = optimality;
  }

  /// Records the current point. Returns true if the method ends here, and else opens the next iteration.
  [[nodiscard]] bool ends_at(double value, double optimality, bool converged) {
    record(value, optimality);
    const int iteration = report_.iterations;
    const bool is_new = std::exchange(last_shown_, iteration) != iteration;
    if (is_new) is_refused_ = !show({.iteration = iteration, .objective = value, .optimality = optimality});
    const bool wanted = !is_refused_ && !Heartbeat::is_refused() && !(is_new && interrupts && interrupts(iteration));
    if (converged) return end(Status::converged);
    if (!wanted) return end(Status::cancelled);
    if (iteration >= max_iterations()) return end(Status::max_iterations);
    if (patience_.is_exhausted(value, optimality)) return end(Status::stalled);
    ++report_.iterations;
    return false;
  }

  /// For an outcome that only the method can see, such as a failed line search. Returns true, for "the method ends".
  bool end(Status status) {
    report_.status =
        status == Status::stalled && Heartbeat::is_refused() ? Status::cancelled : status;  // a step was cut short
    return true;
  }

  bool end_as_separable(Indices features) {
    separating = std::move(features);
    return end(Status::separable);
  }

  /// Whether the method gave up while the user's budget would let another go on.
  [[nodiscard]] bool gave_up() const {
    const bool is_unfinished = report_.status == Status::stalled || report_.status == Status::max_iterations;
    return is_unfinished && report_.iterations < settings_.max_iterations;
  }

  /// For an optimizer that counts its own iterations: the callback to give it, and the way to take over its report.
  [[nodiscard]] IterationCallback callback() const {
    if (!*on_iteration_ && !Heartbeat::is_heard()) return {};
    return [this](const Progress& progress) { return show(progress); };
  }
  void adopt(Report report) {
    report.iterations += report_.iterations;
    report_ = std::move(report);
    report_.objective = reported(report_.objective);
    last_shown_ = report_.iterations;
  }

 private:
  static constexpr int most_idle = 8;  // these methods gain digits at every step until rounding stops them

  [[nodiscard]] double in_user_units(double value) const { return factor_ * (value / target_unit_ / target_unit_); }
  [[nodiscard]] double reported(double value) const { return in_user_units(value + outlier_loss_); }
  [[nodiscard]] bool show(Progress progress) const {
    progress.objective = reported(progress.objective);
    return is_inner_ ? Heartbeat::pulse() : show_iteration(*on_iteration_, progress);
  }

  Auto settings_;
  const IterationCallback* on_iteration_;
  double factor_;
  double target_unit_;
  double outlier_loss_ = 0;
  bool is_inner_ = false;
  bool is_refused_ = false;  // at the last iteration, which the next method may take up again
  int limit_ = no_limit;
  int last_shown_ = 0;
  Patience patience_{most_idle};
  Report report_{.solver = "check of the start"};  // until a method takes a step
};

/// A whole solve, for a method that solves other problems on its way.
using Solve = FunctionRef<void(const Subproblem&, Monitor&, Estimate&)>;

}  // namespace ridgeline::detail
