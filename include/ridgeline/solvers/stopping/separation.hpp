#pragma once

#include <ridgeline/solvers/problem/newton_system.hpp>
#include <ridgeline/solvers/problem/objective.hpp>

namespace ridgeline::detail {

/// Whether the loss may have no minimum: it can fall forever, and no penalty holds it back.
inline bool may_separate(const Objective& objective) {
  return objective.loss().properties().may_be_unbounded && objective.is_smooth() && objective.l2().sum() == 0;
}

/// Whether every row gains from scaling up the current scores, so that separation is complete.
inline bool separates_all(const Objective& objective) {
  return may_separate(objective) && objective.least_margin(objective.iterate()) > 0;
}

/// A row is saturated when its loss has all but stopped responding to its score, as for a point far on the right side
/// of the boundary. These are the responses below which it counts as such. A finite optimum can leave rows nearly
/// saturated too, so each lower level counts more of them back in.
inline constexpr std::array saturation_levels{1e-4, 1e-8, 1e-14};

/// Each row's weight for the outputs at which its loss still responds by more than `saturated`, and else zero.
inline Matrix unsaturated_weights(const ScoredRows& some, double saturated) {
  Matrix response = some.loss.curvatures(some.scores).cwiseMax(some.loss.derivatives(some.scores).cwiseAbs());
  const auto weights = some.design.weights().array();
  for (auto output : response.colwise()) output = (output.array() > saturated * weights).select(weights, 0.0);
  return response;
}

/// The largest move of a score that the loss can see, and the most that a row loses.
inline Matrix largest_move_and_loss(const ScoredRows& some) {
  const Matrix& moves = some.scores;
  double largest = moves.cols() == 1 ? moves.lpNorm<Eigen::Infinity>() : 0.0;
  for (Index k = 1; k < moves.cols(); ++k)
    largest = std::max(largest, (moves.col(k) - moves.col(0)).lpNorm<Eigen::Infinity>());
  return as_column({largest, -some.loss.least_margin(moves)});
}

enum class Separation { none, found, unknown };

/// Looks for partial separation at `x`, the point that `objective` last evaluated.
///
/// Iterates that run off leave some rows saturated and the scores of the others at rest. So the direction
/// that they run in is the part of `x` that the unsaturated rows cannot see. If there is no such part,
/// nothing is running off. If there is, and no row loses along it, that proves there is no optimum.
inline Separation find_separation(const Objective& objective, const Vector& x, bool factor) {
  constexpr double visible = 1e-3;  // a score moved by less than this is an error of the projection
  constexpr double slack = 1e-7;    // the same, relative to the largest move
  constexpr double noise = 1e-9;    // of the projection, which an outlier would magnify into a move
  const StandardizedMatrix& design = objective.matrix();
  for (const double saturated : saturation_levels) {
    const auto counted = [saturated](const ScoredRows& some) { return unsaturated_weights(some, saturated); };
    const auto any_saturated = [&](const ScoredRows& some) {
      const Matrix weights = counted(some);
      return as_column({static_cast<double>(std::count(weights.data(), weights.data() + weights.size(), 0.0))});
    };
    if (objective.reduce(objective.iterate(), by_max, any_saturated)(0) == 0) return Separation::none;
    const NewtonSystem unsaturated(objective.curved(objective.iterate(), counted), objective.l2(), factor);
    Vector hidden = x - unsaturated.visible_part(x).x;
    // A shift of all classes' scores is no move.
    for (Index at = objective.outputs() > 1 ? hidden.size() - 1 : -1; at >= 0; --at)
      hidden[at] -= hidden[at % design.cols()];
    if (hidden.norm() < noise * x.norm()) return Separation::none;
    const Matrix moves = objective.scores_of(design.all_features(), as_matrix(hidden, design.cols()));
    const Matrix worst =
        objective.reduce({hidden, moves}, by_max, [](const ScoredRows& some) { return largest_move_and_loss(some); });
    if (worst(0) < visible) return Separation::none;
    if (worst(1) <= slack * worst(0)) return Separation::found;
  }
  return Separation::unknown;
}

}  // namespace ridgeline::detail
