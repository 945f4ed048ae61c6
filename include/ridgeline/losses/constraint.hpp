#pragma once

#include <ridgeline/core/checks.hpp>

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
  [[nodiscard]] static Constraint ball(double radius) {
    detail::check_positive("radius", radius);
    return {Kind::ball, 0, radius};
  }

  /// sum_j |w_j| <= radius: the lasso in its constrained form.
  [[nodiscard]] static Constraint l1_ball(double radius) {
    detail::check_positive("radius", radius);
    return {Kind::l1_ball, 0, radius};
  }

  /// low <= w_j <= high; either may be infinite.
  [[nodiscard]] static Constraint box(double low, double high) {
    if (!(low <= high && low < detail::infinity && high > -detail::infinity)) {
      detail::reject("the box from ", low, " to ", high, " is empty");
    }
    return {Kind::box, low, high};
  }

  /// w_j >= 0, and they sum to `total`.
  [[nodiscard]] static Constraint simplex(double total = 1) {
    detail::check_positive("total", total);
    return {Kind::simplex, 0, total};
  }

  [[nodiscard]] bool empty() const { return kind_ == Kind::none; }
  [[nodiscard]] static double value(const Eigen::MatrixXd& /*W*/) { return 0; }

  void prox(Eigen::MatrixXd& W, double /*step*/) const { prox(W, Eigen::MatrixXd::Ones(W.rows(), W.cols())); }

  /// The nearest point by the distance sum_j change_j^2 / step_j, which adaptive optimizers need.
  void prox(Eigen::MatrixXd& W, const Eigen::MatrixXd& step) const {
    for (Eigen::Index k = 0; k < W.cols(); ++k) {
      Eigen::VectorXd w = W.col(k);
      if (kind_ == Kind::ball) project_on_ball(w, step.col(k));
      if (kind_ == Kind::l1_ball) project_on_l1_ball(w, step.col(k));
      if (kind_ == Kind::simplex) project_on_simplex(w, step.col(k));
      for (Eigen::Index j = 0; kind_ == Kind::box && j < w.size(); ++j) w[j] = std::clamp(w[j], low_, high_);
      W.col(k) = w;
    }
  }

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) {
    archive("kind", self.kind_)("low", self.low_)("high", self.high_);
    archive.require(self.low_ <= self.high_);
  }

  enum class Kind { none, ball, l1_ball, box, simplex };

  Constraint(Kind kind, double low, double high) : kind_(kind), low_(low), high_(high) {}

  /// The point is w_j / (1 + mu step_j). Newton's method on 1 / norm finds mu, in one step if the steps are equal.
  void project_on_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const {
    constexpr int most_steps = 100;
    if (!(w.norm() > high_)) return;
    const Eigen::VectorXd outside = w;
    double mu = 0;
    for (int count = 0; count < most_steps && w.norm() > high_ * (1 + 1e-14); ++count) {
      double slope = 0;
      for (Eigen::Index j = 0; j < w.size(); ++j) slope += w[j] * w[j] * step[j] / (1 + mu * step[j]);
      mu += (w.norm() / high_ - 1) * w.squaredNorm() / slope;
      for (Eigen::Index j = 0; j < w.size(); ++j) w[j] = outside[j] / (1 + mu * step[j]);
    }
    w *= std::min(1.0, high_ / w.norm());
  }

  /// From outside, the sizes land on the simplex and the signs stay.
  void project_on_l1_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const {
    if (!(w.lpNorm<1>() > high_)) return;
    Eigen::VectorXd sizes = w.cwiseAbs();
    project_on_simplex(sizes, step);
    for (Eigen::Index j = 0; j < w.size(); ++j) w[j] = std::copysign(sizes[j], w[j]);
  }

  /// The point is max(w_j - tau step_j, 0). tau rises to its value as entries drop out (Michelot, 1986).
  void project_on_simplex(detail::VectorRef w, const detail::ConstVectorRef& step) const {
    double tau = -detail::infinity;
    for (Eigen::Index last = w.size() + 1;;) {
      Eigen::Index count = 0;
      double excess = -high_;
      double steps = 0;
      for (Eigen::Index j = 0; j < w.size(); ++j) {
        if (w[j] <= tau * step[j]) continue;
        ++count;
        excess += w[j];
        steps += step[j];
      }
      if (count >= last || count == 0) break;
      last = count;
      tau = excess / steps;
    }
    for (Eigen::Index j = 0; j < w.size(); ++j) w[j] = std::max(w[j] - tau * step[j], 0.0);
    w *= high_ / w.sum();  // removes the rounding of large entries
  }

  Kind kind_ = Kind::none;
  double low_ = 0;
  double high_ = 0;
};

}  // namespace ridgeline
