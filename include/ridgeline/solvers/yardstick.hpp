#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/solvers/risk.hpp>

namespace ridgeline::detail {

/// The natural sizes of a problem, measured at one point, that make its tests free of units.
struct Yardstick {
  Yardstick(const Risk& risk, Position at) {
    const Matrix sums = risk.reduce(at, by_sum, [](const Part& part) {
      Matrix derivatives = part.scores;
      const double loss = part.loss.differentiate_all(derivatives);
      const Vector& weights = part.design.weights();
      double sum = 0;
      for (Index k = 0; k < derivatives.cols(); ++k) {
        for (Index i = 0; i < weights.size(); ++i)
          sum += weights[i] > 0 ? derivatives(i, k) / weights[i] * derivatives(i, k) : 0.0;
      }
      return as_column({loss, sum, sum_abs(derivatives)});
    });
    value = sums(0);
    const double squares = sums(1);
    derivative = std::sqrt(squares);
    underflows = std::abs(value) < std::numeric_limits<double>::min() && sums(2) > 0;
    // Exact for a quadratic, and still positive where a piecewise linear loss has no curvature.
    curvature = value != 0 && squares > 0 ? squares / (2 * std::abs(value)) : 1.0;
  }

  /// For a yardstick at the fit with no coefficients.
  void check_range() const {
    if (!std::isfinite(value + derivative)) reject("the loss is not finite with all coefficients zero");
    if (underflows) reject("the loss underflows with all coefficients zero: rescale y");
  }

  /// The error that rounding may leave in an entry of the gradient at `x`, on a standardized design.
  [[nodiscard]] double gradient_noise(const Vector& x) const {
    return 4 * epsilon * (derivative + curvature * sum_abs(x));
  }

  /// Whether a `change` in the parameters of `features` and the intercepts moves no score by more than `share` of its
  /// size, or of the typical size.
  [[nodiscard]] bool barely_moves(const Risk& risk, Position at, Selection features, const Vector& change,
                                  double share = 1e-4) const {
    const double typical = derivative / curvature;
    const auto is_moved = [&](const Part& part) {
      const Matrix moves = part.design.times(features, to_matrix(change, features.size() + 1));
      for (Index i = 0; i < moves.size(); ++i) {
        if (!(std::abs(moves(i)) <= share * std::max(typical, std::abs(part.scores(i))))) return as_column({1});
      }
      return as_column({0});
    };
    return risk.reduce(at, by_max, is_moved)(0) == 0;
  }

  bool underflows = false;  ///< the loss is lost, though its derivatives are not zero
  double value = 0;         ///< the loss
  double derivative = 0;    ///< the root mean square of its derivatives
  double curvature = 0;     ///< a typical second derivative
};

/// The curvature to take a Newton step with. Where a loss is piecewise linear its Hessian can miss
/// directions that the gradient has, so every row gets a floor that vanishes with the gradient. With a finite `reach`,
/// a row is also curved enough that its own Newton step is at most that many typical scores.
struct NewtonCurvature {
  NewtonCurvature(const Risk& risk, Position at, const Yardstick& null, double gradient_norm, double reach = infinity)
      : rows(risk.curved(at, [this, &risk, null, gradient_norm, reach](const Part& part) {
          return damped(risk, within_reach(part, reach * null.derivative / null.curvature), null, gradient_norm);
        })) {
    is_exact = is_exact && reach == infinity;
  }
  NewtonCurvature(const NewtonCurvature&) = delete;
  NewtonCurvature& operator=(const NewtonCurvature&) = delete;

  bool is_exact = true;
  bool has_flat_rows = false;
  CurvedRows rows;

 private:
  static Matrix within_reach(const Part& part, double longest) {
    Matrix a = part.loss.curve_all(part.scores);
    if (!(longest > 0 && longest < infinity)) return a;
    Matrix derivatives = part.scores;
    part.loss.differentiate_all(derivatives);
    for (Index i = 0; i < a.size(); ++i) a(i) = std::max(a(i), std::abs(derivatives(i)) / longest);
    return a;
  }

  Matrix damped(const Risk& risk, Matrix a, const Yardstick& null, double gradient_norm) {
    constexpr double least = 1e-20;       // its root is still above the rank threshold of QR
    constexpr double negligible = 1e-14;  // a floor this low cannot hide a step that matters
    const bool has_no_flats = risk.loss().traits().can_recede || risk.loss().traits().is_quadratic;
    if (has_no_flats || std::find(a.data(), a.data() + a.size(), 0.0) == a.data() + a.size()) return a;
    has_flat_rows = true;
    const double progress = null.derivative > 0 ? gradient_norm / null.derivative : 0.0;
    const double floor = std::clamp(progress * progress / 4, least, 1.0);
    is_exact = floor <= negligible;
    for (Index k = 0; k < a.cols(); ++k) add_scaled(column(a, k), floor * null.curvature, risk.design().weights());
    return a;
  }
};

}  // namespace ridgeline::detail
