#pragma once

#include <ridgeline/engine/proximal_newton/block_penalty.hpp>

namespace ridgeline::detail {

/// How far a point is from the optimum.
struct Optimality {
  double gap = infinity;        ///< the relative duality gap
  double violation = infinity;  ///< the worst of any parameter
};

/// What a step of proximal Newton did.
struct StepOutcome {
  bool moved = false;
  bool is_tiny = false;         ///< It was exact, and promised less than the tolerance.
  double decrement = infinity;  ///< what it promised, relative to the objective
};

/// Whether a fit of some dozens of steps takes long enough to be worth a short cut.
inline bool steps_are_costly(const Objective& objective) {
  return !is_small(32 * partial_step_cost(objective.shape()));
}

/// A fit ends when its gap is within the tolerance. A small one then takes one more step, which buys the last digits.
/// Where rounding keeps the gap from closing, two tiny steps in a row end it.
class GapRule {
 public:
  /// The arguments must outlive this object.
  GapRule(Monitor& monitor, const Objective& objective) : monitor_(monitor), objective_(objective) {}

  /// As `Monitor::ends_at`. A violation under `noise` leaves no digits to gain.
  [[nodiscard]] bool ends_at(double value, const Optimality& now, double noise) {
    const bool is_polished = std::exchange(has_passed_, now.gap <= monitor_.tolerance());
    monitor_.has_certificate = has_passed_ && !objective_.has_bounds_alone();
    if (!has_passed_ && tiny_steps_ >= 2) return monitor_.ends_at(value, last_.decrement, true);
    const bool may_end =
        is_polished || now.violation <= noise || !monitor_.can_spare(partial_step_cost(objective_.shape()));
    return monitor_.ends_at(value, now.gap, has_passed_ && may_end);
  }

  void note(const StepOutcome& step) {
    last_ = step;
    tiny_steps_ = step.is_tiny ? tiny_steps_ + 1 : 0;
  }

  [[nodiscard]] const StepOutcome& last_step() const { return last_; }
  /// Whether the next step may be the last.
  [[nodiscard]] bool is_ending() const { return has_passed_ || tiny_steps_ > 0; }

 private:
  Monitor& monitor_;
  const Objective& objective_;
  bool has_passed_ = false;
  int tiny_steps_ = 0;
  StepOutcome last_;
};

/// After a few ill-conditioned steps the Gram matrix gives way to QR, which buys the digits that tell nearly dependent
/// features apart.
class QRFallback {
 public:
  [[nodiscard]] bool is_untroubled() const { return ill_steps_ == 0; }
  void count_ill_step() { ++ill_steps_; }

  /// Equal columns make every step ill-conditioned, and do no harm. So where QR is costly, it waits until steps gain
  /// little.
  void review(const Objective& objective, const Optimality& now, const Optimality& last, const StepOutcome& step) {
    const bool gains = now.gap < last.gap / 2 || step.decrement > 1e-3;
    if (gains && ill_steps_ < most_ill_steps && steps_are_costly(objective)) ill_steps_ = 0;
  }

  /// The root of the set's Hessian if it is time for that, and else an empty matrix.
  [[nodiscard]] Matrix root(const Objective& objective, const WorkingSet& set, const CurvedRows& rows) const {
    if (ill_steps_ < most_ill_steps || objective.outputs() > 1) return {};
    const Hessian hessian(rows, objective.l2(), set.any_output);
    return hessian.qr_is_affordable() ? hessian.root() : Matrix();
  }

 private:
  static constexpr int most_ill_steps = 3;
  int ill_steps_ = 0;
};

/// A penalty far below the gradient will leave most features in. Least squares on tall, dense data then takes them all
/// at once, which saves the Gram matrices of the growing sets.
class SetChoice {
 public:
  [[nodiscard]] WorkingSet choose(const Objective& objective, const BlockPenalty& penalty, const Point& at) {
    takes_all_ = takes_all_ || penalty_is_weak(objective, at);
    return takes_all_ ? working_set_where(objective, [](Index, Index) { return true; }) : penalty.working_set(at);
  }

  [[nodiscard]] bool takes_all() const { return takes_all_; }

 private:
  static bool penalty_is_weak(const Objective& objective, const Point& at) {
    constexpr double steep = 100;  // the gradient over the penalty
    const StandardizedMatrix& design = objective.matrix();
    if (design.is_sparse() || !is_tall(objective.shape()) || !objective.loss().properties().is_quadratic ||
        objective.outputs() > 1)
      return false;
    Index count = 0;
    for (Index j = 0; j < design.features(); ++j) count += std::abs(at.gradient[j]) > steep * objective.l1()[j] ? 1 : 0;
    return 4 * count > design.features();
  }

  bool takes_all_ = false;
};

/// How far one row may ask its score to move in a step on a set too large for a Gram matrix, in typical scores. A badly
/// misclassified row has a slope and hardly any curvature, so its Newton step is huge. In a large set it has features
/// of its own that would take that step, and halving the step for their sake would halt all the others. The limit rises
/// as the gap closes.
inline double longest_score_step(const Objective& objective, double gap) {
  constexpr double first_limit = 6;
  const bool is_limited = objective.loss().properties().may_be_unbounded && gap > 0;
  return is_limited ? first_limit / std::sqrt(std::min(gap, 1.0)) : infinity;
}

/// Above this relative gap, features that are not in the working set are still likely to enter.
inline constexpr double settled_gap = 0.3;

/// The factor by which the inner solver is to lower the worst violation. Solving further than a digit is wasted while
/// the set or the curvature still changes. Once neither does, the gap falls in step with the violation.
inline double inner_reduction(const Objective& objective, const WorkingSet& set, double gap, double tolerance) {
  const bool is_final = objective.loss().properties().is_quadratic && set.has_all_violators && gap < settled_gap;
  return is_final ? std::clamp(tolerance / gap / 4, 1e-5, 0.1) : 0.1;
}

}  // namespace ridgeline::detail
