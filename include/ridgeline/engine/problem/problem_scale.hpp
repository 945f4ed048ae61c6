#pragma once

#include <ridgeline/engine/problem/objective.hpp>

namespace ridgeline::detail {

/// The natural sizes of a problem, measured at one point, that make its tests free of units.
struct ProblemScale {
  ProblemScale() = default;
  ProblemScale(const Objective& objective, Iterate at) {
    const Matrix sums = objective.reduce(at, by_sum, [](const ScoredRows& some) {
      Matrix derivatives = some.scores;
      const double loss = some.loss.differentiate_all(derivatives);
      const auto weights = some.design.weights().array();
      double sum = 0;
      for (const auto d : derivatives.colwise())
        sum += (weights > 0).select(d.array() / weights * d.array(), 0.0).sum();
      return as_column({loss, sum, derivatives.lpNorm<1>()});
    });
    value = sums(0);
    const double squares = sums(1);
    derivative = std::sqrt(squares);
    // Where the intercept fits a constant target, the loss is zero and the derivatives are its rounding.
    constexpr double least = std::numeric_limits<double>::min();
    underflows = std::abs(value) < least && sums(2) > 0 && (value != 0 || squares < least);
    // Exact for a quadratic, and still positive where a piecewise linear loss has no curvature.
    curvature = value != 0 && squares > 0 ? squares / (2 * std::abs(value)) : 1.0;
  }

  /// Rejects a problem whose scale, at the fit with no coefficients, is beyond the range of a double.
  void check_range() const {
    if (!std::isfinite(value + derivative)) reject("the loss is not finite with all coefficients zero: rescale y");
    if (underflows) reject("the loss underflows with all coefficients zero: rescale y");
  }

  /// The error that rounding may leave in an entry of the gradient at `x`, on a standardized design.
  [[nodiscard]] double gradient_noise(const Vector& x) const {
    return 4 * epsilon * (derivative + curvature * x.lpNorm<1>());
  }

  /// Whether a `change` in the parameters of `features` and the intercepts moves no score by more than `share` of its
  /// size, or of the typical size.
  [[nodiscard]] bool barely_moves(const Objective& objective, Iterate at, IndexSet features, const Vector& change,
                                  double share = 1e-4) const {
    const double typical = derivative / curvature;
    const auto is_moved = [&](const ScoredRows& some) {
      const Matrix moves = some.design.times(features, as_matrix(change, features.size() + 1));
      const bool rests = (moves.array().abs() <= share * some.scores.array().abs().max(typical)).all();
      return as_column({rests ? 0.0 : 1.0});
    };
    return objective.reduce(at, by_max, is_moved)(0) == 0;
  }

  bool underflows = false;  ///< the loss is lost, though its derivatives are not zero
  double value = 0;         ///< the loss
  double derivative = 0;    ///< the root mean square of its derivatives
  double curvature = 0;     ///< a typical second derivative
};

/// The curvature to take a Newton step with. Where a loss is piecewise linear its Hessian can miss
/// directions that the gradient has, so every row gets a floor that vanishes with the gradient. With a finite `radius`,
/// a row is also curved enough that its own Newton step is at most that many typical scores.
struct NewtonCurvature {
  NewtonCurvature(const Objective& objective, Iterate at, const ProblemScale& null, double gradient_norm,
                  double radius = infinity)
      : rows(objective.curved_by_loss(at, [longest = radius * null.derivative / null.curvature](
                                              const ScoredRows& some) { return within_radius(some, longest); })),
        is_exact(radius == infinity) {
    constexpr double least_floor = 1e-20;       // its root is still above the rank threshold of QR
    constexpr double negligible_floor = 1e-14;  // cannot hide a step that matters
    // A loss that falls forever has zero curvature only by underflow, where a floor would hide that rows saturated.
    const LossProperties& loss = objective.loss().properties();
    if (loss.may_be_unbounded || loss.is_quadratic) return;
    const auto any_flat = [](const Design&, const Curvature& curvature) {
      return as_column({(curvature.a().array() == 0).any() ? 1.0 : 0.0});
    };
    has_flat_rows = rows.reduce(by_max, any_flat)(0) > 0;
    if (!has_flat_rows) return;
    const double progress = null.derivative > 0 ? gradient_norm / null.derivative : 0.0;
    const double floor = std::clamp(progress * progress / 4, least_floor, 1.0);
    is_exact = is_exact && floor <= negligible_floor;
    rows = rows.raised_by(floor * null.curvature);
  }

  CurvedRows rows;
  bool is_exact;  ///< Nothing that matters was added to the loss's own curvature.
  bool has_flat_rows = false;

 private:
  static Matrix within_radius(const ScoredRows& some, double longest) {
    Matrix a = some.loss.curvatures(some.scores);
    if (longest > 0 && longest < infinity) a = a.cwiseMax(some.loss.derivatives(some.scores).cwiseAbs() / longest);
    return a;
  }
};

}  // namespace ridgeline::detail
