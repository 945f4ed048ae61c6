#pragma once

#include <ridgeline/engine/first_order/linear_sum.hpp>
#include <ridgeline/engine/stopping/null_model.hpp>
#include <ridgeline/engine/stopping/separation.hpp>

namespace ridgeline::detail {

/// Tests a result whose penalty is known only by its value and its proximal map. A small proximal step is no proof in a
/// narrow valley or on the way to infinity, so the result stands only if one of these shows little left to gain:
///
/// - a duality gap, at the result or after Newton's method on the features that the penalty leaves alone there;
/// - failing that, a search toward the minimum of the loss over all features.
class PenaltyCheck {
 public:
  /// The result may be `allowed_share` of the objective above the minimum. What `part` refers to must outlive this
  /// object, and its rows must not be standardized.
  PenaltyCheck(const Subproblem& part, const Matrix& parameters, double null_value, double allowed_share)
      : part_(part),
        design_(part.design()),
        f_(design_, part.loss(), part.penalty, design_.has_intercept(), 1),
        objective_(design_, part.loss(), part.penalty),
        at_(objective_.evaluate(flat(parameters))),
        value_(at_.value + f_.penalty(at_.x)),
        allowed_gain_(allowed_share * objective_scale(value_, null_value)) {
    const double widest = design_.spread().lpNorm<Eigen::Infinity>();
    curvature_ = ProblemScale(objective_, objective_.iterate()).curvature;
    length_ = 1 / (curvature_ * (widest > 0 ? widest * widest : 1.0));
  }

  /// Along the features whose coefficients could be far larger at no cost.
  [[nodiscard]] Separation separation() const {
    constexpr double outward = 1e9;  // a penalty that does not act by then never will
    if (!part_.loss().properties().may_be_unbounded) return {};
    const Index p = design_.features();
    Vector is_held = Vector::Ones(p);
    for (const Index j : untouched(outward * at_.x, outward * length_)) {
      is_held[j] = as_matrix(at_.x, p + 1).row(j).isZero(0) ? 1 : 0;
    }
    Objective held(design_, part_.loss(), {Vector::Zero(p), is_held});
    held.evaluate(at_.x);
    return find_separation(held, at_.x, held.size() <= direct_size);
  }

  [[nodiscard]] bool passes() {
    if (value_ <= allowed_gain_ || (part_.penalty.custom != nullptr && gap_is_small(at_, {}))) return true;
    if (!part_.loss().properties().allows_newton) return passes_without_curvature();
    const Indices free = untouched(at_.x - length_ * at_.gradient, length_);
    const auto [on_free, is_minimum] = newton_on(free);
    if (is_minimum && gap_is_small(objective_.evaluate(on_free), free)) return true;
    const Indices all = identity_order(design_.features());
    if (gains_toward(on_free) || !can_factor(all)) return false;
    return free == all || !gains_toward(newton_on(all).first);
  }

 private:
  [[nodiscard]] Vector mapped(Vector x, double step) const {
    f_.prox(x, Vector::Constant(x.size(), step));
    return x;
  }

  /// The features that the proximal map leaves as they are in `x`.
  [[nodiscard]] Indices untouched(const Vector& x, double step) const {
    const Vector change = mapped(x, step) - x;
    Indices features;
    for (Index j = 0; j < design_.features(); ++j) {
      if (as_matrix(change, design_.cols()).row(j).isZero(0)) features.push_back(j);
    }
    return features;
  }

  /// The loss lies above its tangent at `point`, where it is stationary in the intercepts and the `free` features. It
  /// is also never negative, so it lies above c times that tangent for any c up to 1, which a norm needs. A proximal
  /// step of huge length then minimizes the sum of that and the penalty.
  [[nodiscard]] bool gap_is_small(const Point& point, const Indices& free) const {
    constexpr double huge = 1e20;  // steps; enough to cross a valley that is as flat as rounding allows
    Vector slope = point.gradient;
    for (Index base = 0; base < slope.size(); base += design_.cols()) {
      slope.segment(base, design_.features()) -= slope[base + design_.features()] * design_.mean();
    }
    for (const Index at : objective_.places_of(free)) slope[at] = 0;
    const auto is_small_at = [&](double c) {
      const Vector lowest = mapped(point.x - huge * length_ * c * slope, huge * length_);
      return value_ - c * (point.value + slope.dot(lowest - point.x)) - f_.penalty(lowest) <= allowed_gain_;
    };
    return is_small_at(1) || is_small_at(1 - allowed_gain_ / (2 * value_));
  }

  [[nodiscard]] bool is_affordable(const Indices& features) const {
    return (std::ssize(features) + 1) * objective_.outputs() <= 2 * direct_size;
  }

  [[nodiscard]] bool can_factor(const Indices& features) const {
    const auto uniform = [](const ScoredRows& some) { return unsaturated_weights(some, -1); };
    return is_affordable(features) &&
           Hessian(objective_.curved(objective_.iterate(), uniform), objective_.l2(), features).inverse();
  }

  /// Where Newton's method on the loss goes over these features, and whether that is a minimum.
  [[nodiscard]] std::pair<Vector, bool> newton_on(const Indices& features) {
    if (!is_affordable(features)) return {at_.x, false};
    const std::shared_ptr<Design> standardized = design_.clone();
    standardized->standardize(part_.penalty.l2);
    Objective objective(*standardized, part_.loss(), part_.penalty);
    Vector x = objective.evaluate(flat(standardized->from_user(as_matrix(at_.x, design_.cols())))).x;
    const Vector before = x;
    Matrix scores = objective.scores();
    const bool is_minimum = minimize_unpenalized(objective, features, x, scores);
    return {at_.x + flat(standardized->to_user(as_matrix(x - before, design_.cols()))), is_minimum};
  }

  /// For a multiclass loss without `curvature`. The Hessian of least squares on the same columns shows what their
  /// differences can gain, which a gradient hides where they are nearly equal.
  [[nodiscard]] bool passes_without_curvature() {
    const std::shared_ptr<Design> standardized = design_.clone();
    standardized->standardize(part_.penalty.l2);
    Objective objective(*standardized, part_.loss(), part_.penalty);
    const Index cols = design_.cols();
    const Point at = objective.evaluate(flat(standardized->from_user(as_matrix(at_.x, cols))));
    Matrix slopes(cols, objective.outputs());
    for (Index i = 0; i < slopes.size(); ++i) slopes(i) = objective.violation_in(i % cols, at.x[i], at.gradient[i]);
    const Curvature curvature(Vector(curvature_ * design_.weights()));
    const Indices all = identity_order(design_.features());
    const Indices used = positive_entries(as_matrix(at_.x, cols).topRows(cols - 1).cwiseAbs().rowwise().sum());
    for (const Indices& features : {used, all}) {
      if (std::ssize(features) > 2 * direct_size) return false;
      const auto inverse = Hessian(*standardized, curvature, objective.l2(), features).inverse();
      if (!inverse) return false;
      const Indices places = parameter_places(design_, 1, features);
      Matrix step = Matrix::Zero(cols, slopes.cols());
      for (Index k = 0; k < step.cols(); ++k) step(places, k) = inverse->solve(gather(Vector(slopes.col(k)), places));
      if (gains_toward(at_.x - 16 * flat(standardized->to_user(step)))) return false;
    }
    return true;
  }

  /// Whether some allowed point on the way to `target` is much better than the result.
  [[nodiscard]] bool gains_toward(const Vector& target) {
    for (int quarterings = 0; quarterings < 6; ++quarterings) {
      const Vector trial = mapped(at_.x + std::ldexp(1.0, -2 * quarterings) * (target - at_.x), epsilon * epsilon);
      if (value_ - objective_.evaluate(trial).value - f_.penalty(trial) > allowed_gain_) return true;
    }
    return false;
  }

  Subproblem part_;
  const Design& design_;
  LinearSum f_;
  Objective objective_;
  Point at_;
  double value_;
  double allowed_gain_;
  double curvature_;  // of a typical row
  double length_;     // of a gradient step that is safe for every feature
};

/// Applies that test to a fit that says `converged`. A loss with a kink has a gap already, from such fits to its
/// envelope.
inline void verify_custom_penalty(const Subproblem& part, Monitor& monitor, const Estimate& estimate) {
  const Report& report = monitor.report();
  const bool needs_check = part.penalty.custom != nullptr || !part.loss().properties().allows_newton;
  if (!needs_check || report.status != Status::converged || part.loss().properties().smoothness == Smoothness::kinked)
    return;
  PenaltyCheck check(part, estimate.parameters, monitor.null_value, std::max(unverified_share, report.optimality));
  if (Separation separation = part.penalty.custom != nullptr ? check.separation() : Separation();
      separation.is_found()) {
    monitor.end_as_separable(std::move(separation.features));
  } else if (!check.passes()) {
    monitor.end(Status::stalled);
  }
}

}  // namespace ridgeline::detail
