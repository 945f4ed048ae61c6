#pragma once

#include <ridgeline/losses/constraint.hpp>

namespace ridgeline {

RIDGELINE_INLINE Constraint Constraint::ball(double radius) {
  detail::check_positive("radius", radius);
  return {Kind::ball, 0, radius};
}

RIDGELINE_INLINE Constraint Constraint::l1_ball(double radius) {
  detail::check_positive("radius", radius);
  return {Kind::l1_ball, 0, radius};
}

RIDGELINE_INLINE Constraint Constraint::box(double low, double high) {
  if (!(low <= high && low < detail::infinity && high > -detail::infinity)) {
    detail::reject("the box from ", low, " to ", high, " is empty");
  }
  return {Kind::box, low, high};
}

RIDGELINE_INLINE Constraint Constraint::simplex(double total) {
  detail::check_positive("total", total);
  return {Kind::simplex, 0, total};
}

RIDGELINE_INLINE void Constraint::prox(Eigen::MatrixXd& W, const Eigen::MatrixXd& step) const {
  for (Eigen::Index k = 0; k < W.cols(); ++k) {
    Eigen::VectorXd w = W.col(k);
    if (kind_ == Kind::ball) project_on_ball(w, step.col(k));
    if (kind_ == Kind::l1_ball) project_on_l1_ball(w, step.col(k));
    if (kind_ == Kind::simplex) project_on_simplex(w, step.col(k));
    for (Eigen::Index j = 0; kind_ == Kind::box && j < w.size(); ++j) w[j] = std::clamp(w[j], low_, high_);
    W.col(k) = w;
  }
}

RIDGELINE_INLINE void Constraint::project_on_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const {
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

RIDGELINE_INLINE void Constraint::project_on_l1_ball(detail::VectorRef w, const detail::ConstVectorRef& step) const {
  if (!(w.lpNorm<1>() > high_)) return;
  Eigen::VectorXd sizes = w.cwiseAbs();
  project_on_simplex(sizes, step);
  for (Eigen::Index j = 0; j < w.size(); ++j) w[j] = std::copysign(sizes[j], w[j]);
}

RIDGELINE_INLINE void Constraint::project_on_simplex(detail::VectorRef w, const detail::ConstVectorRef& step) const {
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

}  // namespace ridgeline
