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
inline bool separates_all(const Risk& risk) {
  const auto worst = [](const Part& part) { return as_column({-part.loss.least_margin(part.scores)}); };
  return risk.reduce(risk.position(), by_max, worst)(0) < 0;
}

/// A finite optimum can leave rows nearly saturated too. A lower level counts those back in.
inline constexpr std::array saturation_levels{1e-4, 1e-8, 1e-14};

/// Each row's weight for the outputs at which its loss still responds by more than `saturated`, and else zero.
inline Matrix unsaturated_weights(const Part& part, double saturated) {
  Matrix counted = part.loss.curve_all(part.scores);
  Matrix derivatives = part.scores;
  part.loss.differentiate_all(derivatives);
  for (Index k = 0; k < counted.cols(); ++k) {
    for (Index i = 0; i < counted.rows(); ++i) {
      const double weight = part.design.weights()[i];
      counted(i, k) = std::max(counted(i, k), std::abs(derivatives(i, k))) > saturated * weight ? weight : 0.0;
    }
  }
  return counted;
}

/// The largest move of a score that the loss can see, and the most that a row loses.
inline Matrix largest_move_and_loss(const Part& part) {
  const Matrix& moves = part.scores;
  double largest = 0;
  for (Index k = 0; k < moves.cols(); ++k) {
    for (Index i = 0; i < moves.rows(); ++i) {
      largest = std::max(largest, std::abs(moves(i, k) - (moves.cols() > 1 ? moves(i, 0) : 0.0)));
    }
  }
  return as_column({largest, -part.loss.least_margin(moves)});
}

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
  constexpr double noise = 1e-9;    // of the projection, which an outlier would magnify into a move
  const Frame& design = risk.frame();
  for (const double saturated : saturation_levels) {
    const auto counted = [saturated](const Part& part) { return unsaturated_weights(part, saturated); };
    const auto any_saturated = [&](const Part& part) {
      const Matrix weights = counted(part);
      return as_column({static_cast<double>(std::count(weights.data(), weights.data() + weights.size(), 0.0))});
    };
    if (risk.reduce(risk.position(), by_max, any_saturated)(0) == 0) return Limit::finite;
    const NewtonSystem unsaturated(risk.curved(risk.position(), counted), risk.l2(), factor);
    Vector hidden = plus(x, -1, unsaturated.visible_part(x).x);
    // A shift of all classes' scores is no move.
    for (Index at = risk.outputs() > 1 ? hidden.size() - 1 : -1; at >= 0; --at)
      hidden[at] -= hidden[at % design.cols()];
    if (norm(hidden) < noise * norm(x)) return Limit::finite;
    const Matrix moves = risk.scores_of(design.all_features(), to_matrix(hidden, design.cols()));
    const Matrix worst =
        risk.reduce({hidden, moves}, by_max, [](const Part& part) { return largest_move_and_loss(part); });
    if (worst(0) < visible) return Limit::finite;
    if (worst(1) <= slack * worst(0)) return Limit::separable;
  }
  return Limit::unknown;
}

}  // namespace ridgeline::detail
