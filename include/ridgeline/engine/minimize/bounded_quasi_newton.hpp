#pragma once

#include <ridgeline/engine/minimize/quasi_newton.hpp>

namespace ridgeline::detail {

/// Limits on each variable, which may be infinite.
struct VariableBounds {
  Vector lower;
  Vector upper;

  [[nodiscard]] Vector clamped(const Vector& x) const { return x.cwiseMax(lower).cwiseMin(upper); }

  /// The gradient, with zeros where a bound keeps a variable from moving against it.
  [[nodiscard]] Vector free_gradient(const Point& at) const {
    const auto x = at.x.array();
    const auto g = at.gradient.array();
    return ((x <= lower.array() && g > 0) || (x >= upper.array() && g < 0)).select(0.0, at.gradient);
  }
};

/// L-BFGS within bounds, by two-metric projection (Bertsekas, 1982). It never evaluates outside them.
///
/// 1. Hold the variables that a plain gradient step would take to a bound, and give them that step.
/// 2. Give the others the step of L-BFGS on what it remembers of them alone.
/// 3. Search along that direction, bent at the bounds, so that many can be reached at once.
class BoundedQuasiNewton {
 public:
  /// `bounds` must outlive this object. No variable is tried further than `longest` from where it is.
  BoundedQuasiNewton(const VariableBounds& bounds, int memory, double longest = infinity)
      : bounds_(bounds), method_(memory), longest_(longest) {}

  /// From now on steps are scaled by the reciprocals of these curvatures, and start anew.
  void set_curvatures(const Vector& diagonal) {
    inverse_diagonal_ = diagonal.cwiseInverse();
    method_.forget();
  }

  /// The next step, before its search.
  [[nodiscard]] Vector next_step(const Point& at) const { return direction(at); }

  Step step(Evaluate evaluate, Point& at) {
    const Point before = at;
    Step outcome = search(evaluate, at);
    if (outcome == Step::failed && !method_.is_empty()) {
      method_.forget();
      outcome = search(evaluate, at);
    }
    method_.remember(at.x - before.x, at.gradient - before.gradient);
    return outcome;
  }

 private:
  [[nodiscard]] Vector direction(const Point& at) const {
    const auto precondition = [&](const Vector& v) -> Vector {
      return inverse_diagonal_.size() > 0 ? v.cwiseProduct(inverse_diagonal_) : v;
    };
    Vector gradient = bounds_.free_gradient(at);
    if (gradient.isZero(0)) return gradient;
    const double scale = !method_.is_empty()            ? method_.latest_scale(precondition)
                         : inverse_diagonal_.size() > 0 ? 1.0
                                                        : 1 / gradient.lpNorm<Eigen::Infinity>();
    const Vector plain = -scale * precondition(at.gradient);
    const Eigen::ArrayXd below = bounds_.lower - at.x;
    const Eigen::ArrayXd above = bounds_.upper - at.x;
    const Vector is_free = (plain.array() > below && plain.array() < above).cast<double>();
    const QuasiNewton part = method_.within(is_free);
    Vector d = plain;
    if (!part.is_empty()) d = part.direction(at.gradient.cwiseProduct(is_free), precondition);
    // A held variable goes just past its bound, so that rounding cannot leave it short.
    d = (is_free.array() > 0).select(d, (1 + 4 * epsilon) * plain.array().max(below).min(above).matrix());
    return ((below == 0 && d.array() < 0) || (above == 0 && d.array() > 0)).select(0.0, d);
  }

  Step search(Evaluate evaluate, Point& at) const {
    Vector d = direction(at);
    d *= std::min(1.0, longest_ / d.lpNorm<Eigen::Infinity>());
    Point last = at;
    // Past a bend the slope may never flatten, so there a sufficient decrease is enough.
    const auto along_path = [&](const Vector& x) {
      const double share = std::min(1.0, longest_ / (x - at.x).lpNorm<Eigen::Infinity>());
      const Vector inside = bounds_.clamped(share < 1 ? Vector(at.x + share * (x - at.x)) : x);
      if (inside != last.x) last = evaluate(inside);
      const bool is_bent = inside != x && is_finite(last) && last.value <= at.value + value_noise * std::abs(at.value);
      return Point{x, is_bent ? Vector(Vector::Zero(x.size())) : last.gradient, last.value};
    };
    Point reached = at;
    const Step outcome = wolfe_search(along_path, reached, d, 1);
    if (outcome != Step::taken) return outcome;
    if (last.x == at.x) return Step::failed;
    at = std::move(last);
    return outcome;
  }

  const VariableBounds& bounds_;
  QuasiNewton method_;
  double longest_;
  Vector inverse_diagonal_;  // empty for ones
};

}  // namespace ridgeline::detail
