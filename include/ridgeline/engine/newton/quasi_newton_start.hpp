#pragma once

#include <ridgeline/engine/minimize/quasi_newton.hpp>
#include <ridgeline/engine/newton/newton_state.hpp>
#include <ridgeline/engine/problem/sampled_preconditioner.hpp>

namespace ridgeline::detail {

/// L-BFGS, preconditioned by the Hessian of a sample of the rows. Tall data with a hundred features or more
/// needs it: a step costs one pass, and Newton's a whole Gram matrix. Without it such fits take 1.3 to 1.6 times as
/// long.
class QuasiNewtonStart {
 public:
  /// With `always_hands_over`, it leaves the last digits to Newton's method even if the gap is within the tolerance.
  QuasiNewtonStart(NewtonState& state, bool always_hands_over) : state_(state), always_hands_over_(always_hands_over) {
    const bool is_warm = state.at.x != state.null.x;
    if (!is_warm || state.objective.outputs() > 1 || !state.objective.matrix().recent_gram) return;
    preconditioner_.emplace(state.objective);
    built_at_ = state.at.value;
    next_build_ = 3;
  }

  /// Returns true if the fit is over, and false to hand over to Newton's method.
  bool run() {
    constexpr int most_steps = 200;  // far more than a well-preconditioned problem takes
    Monitor& monitor = state_.monitor;
    monitor.name_method("preconditioned L-BFGS");
    for (int step = 0; step < most_steps; ++step) {
      if (state_.ends_by_complete_separation()) return true;
      const double gap = measure_gap();
      const bool is_proved = gap <= monitor.tolerance();
      if (is_proved ? always_hands_over_ : has_little_to_gain(step, gap)) return hand_over();
      if (monitor.ends_at(state_.at.value, gap, is_proved)) {
        if (precision_ == Precision::single) {
          sharpen();
          monitor.record(state_.at.value, gap);
        }
        return monitor.report().status != Status::stalled;
      }
      const bool is_quick = 2 * gap < std::exchange(last_gap_, gap);
      if (is_quick && step == next_build_) ++next_build_;
      if (!preconditioner_ || (!is_quick && is_stale(step, gap))) rebuild_preconditioner(step);
      if (take_step()) continue;
      if (precision_ == Precision::full) break;
      sharpen();
    }
    state_.move_to(state_.at.x);
    return false;
  }

 private:
  static constexpr int memory = 20;

  /// With many classes, passes are bound by arithmetic, and floats save a third of the time. They serve while the gap
  /// is far above their rounding. That takes a penalty on every feature.
  static Precision first_precision(const Objective& objective) {
    const ProblemShape shape = objective.shape();
    const bool pays = !shape.is_sparse && !shape.is_pooled && shape.scores >= 8 && objective.free_features().empty() &&
                      !is_small(32 * 4.0 * static_cast<double>(shape.stored * shape.scores));
    return pays ? Precision::single : Precision::full;
  }

  bool hand_over() {
    if (precision_ == Precision::single) sharpen();
    return false;
  }

  void sharpen() {
    precision_ = Precision::full;
    state_.move_to(state_.at.x);
  }

  /// One that is within the tolerance always comes from a pass in double.
  double measure_gap() {
    if (precision_ == Precision::full) return state_.gap();
    constexpr double least_rough_gap = 1e-6;
    const double goal = std::max(state_.monitor.tolerance(), least_rough_gap);
    const double rough = state_.relative(duality_gap(state_.objective, state_.at, 0));
    if (!(rough > goal)) {
      sharpen();
      return state_.gap();
    }
    return rough;
  }

  /// Whether the next step promises far less than the tolerance, though the gap does not show it or there is none. Only
  /// Newton's method can then give the proof. Beside a gap, it looks only now and then.
  [[nodiscard]] bool has_little_to_gain(int step, double gap) const {
    if (!preconditioner_ || (gap != infinity && step % 8 != 0)) return false;
    const double promised = state_.relative(state_.at.gradient.dot((*preconditioner_)(state_.at.gradient)));
    return promised < state_.monitor.tolerance() * (gap < infinity ? 1e-6 : 1e-2);
  }

  /// The Hessian changes as the loss falls. Otherwise it is renewed at ever longer intervals, which bounds the cost.
  [[nodiscard]] bool is_stale(int step, double gap) const {
    constexpr double fallen = 0.85;      // of the value at which it was built
    constexpr double nearly_done = 100;  // tolerances; the few steps that are left would not repay a new Hessian
    return (step == next_build_ && gap > nearly_done * state_.monitor.tolerance()) ||
           (state_.at.value < fallen * built_at_ && step % 2 == 1);
  }

  void rebuild_preconditioner(int step) {
    const Objective& objective = state_.objective;
    const NewtonCurvature curvature(objective, objective.iterate(), state_.null.size, state_.at.gradient.norm());
    preconditioner_.emplace(objective, curvature.rows, random_, state_.at.x == state_.null.x);
    method_.forget();
    built_at_ = state_.at.value;
    next_build_ = 3 * step + 3;
  }

  bool take_step() {
    const auto evaluate = [&](Vector x) { return state_.objective.evaluate(std::move(x), precision_); };
    return method_.step(evaluate, state_.at, *preconditioner_, 1) == Step::taken;
  }

  NewtonState& state_;
  bool always_hands_over_;
  Precision precision_ = first_precision(state_.objective);
  QuasiNewton method_{memory};
  Random random_{0};
  std::optional<SampledPreconditioner> preconditioner_;
  double built_at_ = infinity;
  double last_gap_ = infinity;
  int next_build_ = 0;
};

}  // namespace ridgeline::detail
