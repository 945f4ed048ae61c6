#pragma once

// A coupled loss can fall forever while no single row saturates, as when all events of one group come before those of
// another. So its separation is sought in the directions that its Hessian has lost.

#include <ridgeline/engine/problem/newton_system.hpp>
#include <ridgeline/engine/problem/problem_scale.hpp>

namespace ridgeline::detail {

/// The part of `x` in the unpenalized features along which the Hessian, at the point that `objective` last evaluated,
/// is under `level` times a row's mean curvature.
inline Vector flat_component(const Objective& objective, Vector x, double level, bool factor) {
  constexpr int rounds = 4;  // each shrinks the other parts by their curvature over the level
  const CurvedRows rows = objective.curved_by_loss(objective.iterate());
  const double mean = std::max(rows.curvature().a().sum(), epsilon);
  Vector is_free = Vector::Zero(x.size());
  for (const Index j : objective.free_features()) is_free[j] = 1;
  const Vector floors = mean * (is_free.array() > 0).select(Vector::Constant(x.size(), level), 1 / epsilon);
  NewtonSystem system(rows, floors, factor);
  for (int round = 0; round < rounds; ++round)
    x = system.solve(level * mean * x.cwiseProduct(is_free), 1e-12, NewtonSystem::never).x;
  return x.cwiseProduct(is_free);
}

/// The fewest of the leading features of a `direction` along which the loss falls forever. Empty if there are none.
inline Indices falling_features(const Objective& objective, const Vector& direction) {
  constexpr double slack = 1e-7;  // relative to the largest move
  const Design& design = objective.design();
  const Index p = design.features();
  const Vector sizes = direction.head(p).cwiseAbs().cwiseProduct(design.scale().head(p)).cwiseProduct(design.spread());
  Indices order = positive_entries(sizes);
  std::ranges::sort(order, std::greater<>(), [&](Index j) { return sizes[j]; });
  for (Index count = 0; count < std::ssize(order);) {
    count = std::min(count + 1 + count / 8, std::ssize(order));
    Indices features(order.begin(), order.begin() + count);
    std::ranges::sort(features);
    const Matrix moves = design.times(features, with_last(gather(direction, features), 0));
    const double allowed = slack * (moves.maxCoeff() - moves.minCoeff());
    // If the way back loses nothing either, the loss is only flat.
    if (objective.loss().least_margin(moves) >= -allowed && objective.loss().least_margin(-moves) < -1e3 * allowed)
      return features;
  }
  return {};
}

}  // namespace ridgeline::detail
