#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/solvers/risk.hpp>

namespace ridgeline::detail {

/// The natural sizes of a problem, measured at one point, that make its tests free of units.
struct Yardstick {
  Yardstick(const Risk& risk, const Matrix& scores) {
    Matrix derivatives = scores;
    value = risk.differentiate(derivatives);
    double squares = 0;
    for (Index k = 0; k < scores.cols(); ++k) {
      for (Index i = 0; i < scores.rows(); ++i)
        squares += derivatives(i, k) / risk.design().weights()[i] * derivatives(i, k);
    }
    derivative = std::sqrt(squares);
    // Exact for a quadratic, and still positive where a piecewise linear loss has no curvature.
    curvature = value != 0 && squares > 0 ? squares / (2 * std::abs(value)) : 1.0;
  }

  /// The error that rounding may leave in an entry of the gradient at `x`, on a standardized design.
  [[nodiscard]] double gradient_noise(const Vector& x) const {
    return 4 * epsilon * (derivative + curvature * sum_abs(x));
  }

  /// Whether `change` moves no score by more than `share` of its size, or of the typical size.
  [[nodiscard]] bool barely_moves(const Matrix& scores, const Matrix& change, double share = 1e-4) const {
    const double typical = derivative / curvature;
    for (Index i = 0; i < scores.size(); ++i) {
      if (!(std::abs(change(i)) <= share * std::max(typical, std::abs(scores(i))))) return false;
    }
    return true;
  }

  double value = 0;       ///< the loss
  double derivative = 0;  ///< the root mean square of its derivatives
  double curvature = 0;   ///< a typical second derivative
};

/// The curvature to take a Newton step with. Where a loss is piecewise linear its Hessian can miss
/// directions that the gradient has, so every row gets a floor that vanishes with the gradient.
struct NewtonCurvature {
  NewtonCurvature(const Risk& risk, const Matrix& scores, const Yardstick& null, double gradient_norm)
      : curvature(damped(risk, risk.curve(scores), null, gradient_norm)) {}

  bool is_exact = true;
  bool has_flat_rows = false;
  Curvature curvature;

 private:
  Matrix damped(const Risk& risk, Matrix a, const Yardstick& null, double gradient_norm) {
    constexpr double least = 1e-20;       // its root is still above the rank threshold of QR
    constexpr double negligible = 1e-14;  // a floor this low cannot hide a step that matters
    if (risk.loss().traits().can_recede || std::find(a.data(), a.data() + a.size(), 0.0) == a.data() + a.size())
      return a;
    has_flat_rows = true;
    const double progress = null.derivative > 0 ? gradient_norm / null.derivative : 0.0;
    const double floor = std::clamp(progress * progress / 4, least, 1.0);
    is_exact = floor <= negligible;
    for (Index k = 0; k < a.cols(); ++k) add_scaled(column(a, k), floor * null.curvature, risk.design().weights());
    return a;
  }
};

}  // namespace ridgeline::detail
