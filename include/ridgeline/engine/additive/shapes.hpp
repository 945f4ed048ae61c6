#pragma once

#include <ridgeline/engine/additive/stage.hpp>
#include <ridgeline/inference/smooth.hpp>

namespace ridgeline::detail {

/// Holds curves increasing or decreasing, at the smoothness that they have when they are free. A spline rises if the
/// coefficients of its B-splines do, and those are linear constraints.
class ShapeConstraints {
 public:
  /// The arguments must outlive this object.
  ShapeConstraints(const std::vector<Smooth>& smooths, AdditiveStage& stage) : smooths_(smooths), stage_(stage) {
    const AdditiveParameters& parameters = stage.parameters;
    for (Index c = 0; c < parameters.curves(); ++c) {
      // A natural spline's first two steps have the same sign, and so have its last two.
      if (smooths[c].shape != Shape::any) curves_.resize(curves_.size() + parameters.of_curve(c).size, c);
    }
    normals_.setZero(parameters.fixed(), std::ssize(curves_));
    for (Index k = 0, step = 1; k < normals_.cols(); ++k, ++step) {
      const Index c = curves_[k];
      if (k > 0 && curves_[k - 1] != c) step = 1;
      const Matrix& T = parameters.curve_map(c);
      normals_.col(k).segment(parameters.of_curve(c).first, T.cols()) = sign(c) * (T.row(step + 1) - T.row(step));
    }
  }

  [[nodiscard]] bool are_met() const { return curves_.empty() || slacks().minCoeff() >= 0; }

  /// Fits again under them, from flat curves. Returns false if that fails.
  [[nodiscard]] bool enforce() {
    Vector start = stage_.fit.w();
    for (const Index c : curves_) {
      const auto [first, size] = stage_.parameters.of_curve(c);
      start.segment(first, size).setZero();
    }
    stage_.fit.restart(std::move(start));
    stage_.fit.constraints = normals_;
    return stage_.restricted.refit();
  }

  /// Confines a root of the covariance to the face on which the fit lies. Returns the number of dimensions that each
  /// curve loses.
  Vector confine(Matrix& root) const {
    Vector lost = Vector::Zero(stage_.parameters.curves());
    const Index fixed = normals_.rows();
    const Vector errors = products(rows_in(root).block({0, fixed}, {0, fixed}), columns_in(normals_)).colwise().norm();
    const Vector slack = slacks() / std::sqrt(stage_.restricted.dispersion());
    for (Index k = 0; k < slack.size(); ++k) {
      constexpr double rounding = 1e-6;  // of a standard error
      Vector u = root.leftCols(fixed) * normals_.col(k);
      if (slack[k] > rounding * errors[k] || u.norm() <= rounding * errors[k]) continue;
      u.normalize();
      for (Index j = 0; j < fixed; ++j) root.col(j) -= u.dot(root.col(j)) * u;
      ++lost[curves_[k]];
    }
    return lost;
  }

  /// Removes the steps in the wrong direction that rounding has left.
  void tidy(Vector& coef) const {
    for (Index c = 0; c < stage_.parameters.curves(); ++c) {
      const Range own = stage_.basis.curves[c].range();
      for (Index j = own.first + 1; smooths_[c].shape != Shape::any && j < own.end(); ++j) {
        if (sign(c) * (coef[j] - coef[j - 1]) < 0) coef[j] = coef[j - 1];
      }
    }
  }

 private:
  [[nodiscard]] double sign(Index c) const { return smooths_[c].shape == Shape::increasing ? 1 : -1; }
  [[nodiscard]] Vector slacks() const { return normals_.transpose() * Vector(stage_.fit.w().head(normals_.rows())); }

  const std::vector<Smooth>& smooths_;
  AdditiveStage& stage_;
  Indices curves_;  // of each constraint
  Matrix normals_;
};

}  // namespace ridgeline::detail
