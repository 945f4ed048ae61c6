#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/solvers/newton_system.hpp>
#include <ridgeline/solvers/risk.hpp>

namespace ridgeline::detail {

/// Whether the loss may have no minimum: it can fall forever, and no penalty holds it back.
inline bool may_separate(const Risk& risk) {
  return risk.loss().traits().can_recede && risk.is_smooth() && sum_of(risk.l2()) == 0;
}

/// Whether every row gains from scaling up the current scores, so that separation is complete.
inline bool separates_all(const Risk& risk) { return risk.loss().least_margin(risk.scores()) > 0; }

enum class Limit { finite, separable, unknown };

/// Looks for partial separation at `x`, the point that `risk` last evaluated.
///
/// Iterates that run off leave some rows saturated and the scores of the others at rest. So the direction
/// that they run in is the part of `x` that the unsaturated rows cannot see. If there is no such part,
/// nothing is running off. If there is, and no row loses along it, that proves there is no optimum.
template <OnDemand = {}>
Limit find_limit(const Risk& risk, const Vector& x, bool factor) {
  constexpr double visible = 1e-3;  // a score moved by less than this is an error of the projection
  constexpr double slack = 1e-7;    // the same, relative to the largest move
  const Design& design = risk.design();
  Matrix activity = risk.curve(risk.scores());
  Matrix derivatives = risk.scores();
  risk.differentiate(derivatives);
  for (Index i = 0; i < activity.size(); ++i) activity(i) = std::max(activity(i), std::abs(derivatives(i)));

  // A finite optimum can leave rows nearly saturated too. A lower threshold counts those back in.
  for (const double saturated : {1e-4, 1e-8, 1e-14}) {
    Matrix counted(activity.rows(), activity.cols());
    bool any_saturated = false;
    for (Index k = 0; k < counted.cols(); ++k) {
      for (Index i = 0; i < counted.rows(); ++i) {
        const bool active = activity(i, k) > saturated * design.weights()[i];
        counted(i, k) = active ? design.weights()[i] : 0.0;
        any_saturated = any_saturated || !active;
      }
    }
    if (!any_saturated) return Limit::finite;
    const Curvature unsaturated(std::move(counted));
    const Vector hidden = plus(x, -1, NewtonSystem(design, unsaturated, risk.l2(), factor).visible_part(x).x);
    const Matrix moves = design.times(to_matrix(hidden, design.cols()));
    double largest = 0;
    for (Index k = 0; k < moves.cols(); ++k) {
      for (Index i = 0; i < moves.rows(); ++i) {
        largest = std::max(largest, std::abs(moves(i, k) - (moves.cols() > 1 ? moves(i, 0) : 0.0)));
      }
    }
    if (largest < visible) return Limit::finite;
    if (risk.loss().least_margin(moves) >= -slack * largest) return Limit::separable;
  }
  return Limit::unknown;
}

}  // namespace ridgeline::detail
