#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// A convex set that holds each output's coefficients; the intercept stays free. It is a `Penalty` whose
/// proximal map is the projection.
///
///     ridgeline::LinearEstimator{.penalty = ridgeline::Constraint::simplex()}.fit(X, y);
class Constraint {
 public:
  /// No constraint.
  Constraint() = default;

  /// |w| <= radius
  [[nodiscard]] static Constraint ball(double radius);

  /// sum_j |w_j| <= radius: the lasso in its constrained form.
  [[nodiscard]] static Constraint l1_ball(double radius);

  /// low <= w_j <= high; either may be infinite.
  [[nodiscard]] static Constraint box(double low, double high);

  /// w_j >= 0, and they sum to `total`.
  [[nodiscard]] static Constraint simplex(double total = 1);

  [[nodiscard]] bool empty() const { return kind_ == Kind::none; }
  [[nodiscard]] static double value(const Eigen::MatrixXd& /*W*/) { return 0; }

  void prox(Eigen::MatrixXd& W, double /*step*/) const { prox(W, Eigen::MatrixXd::Ones(W.rows(), W.cols())); }

  /// The nearest point by the distance sum_j change_j^2 / step_j, which adaptive optimizers need.
  void prox(Eigen::MatrixXd& W, const Eigen::MatrixXd& step) const;

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) {
    archive("kind", self.kind_)("low", self.low_)("high", self.high_);
    archive.require(self.low_ <= self.high_);
  }

  enum class Kind { none, ball, l1_ball, box, simplex };

  Constraint(Kind kind, double low, double high) : kind_(kind), low_(low), high_(high) {}

  /// The point is w_j / (1 + mu step_j). Newton's method on 1 / norm finds mu, in one step if the steps are equal.
  void project_on_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const;

  /// From outside, the sizes land on the simplex and the signs stay.
  void project_on_l1_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const;

  /// The point is max(w_j - tau step_j, 0). tau rises to its value as entries drop out (Michelot, 1986).
  void project_on_simplex(detail::VectorRef w, const detail::ConstVectorRef& step) const;

  Kind kind_ = Kind::none;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/constraint.ipp>
#endif
