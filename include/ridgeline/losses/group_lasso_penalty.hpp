#pragma once

#include <ridgeline/engine/penalty_weights.hpp>

namespace ridgeline {

/// lambda * sum_g sqrt(size of g) |W_g|, which keeps or drops each group of features as a whole (Yuan and Lin, 2006).
/// The norm is over all outputs, so they are fitted together and use the same features.
///
///     ridgeline::LinearEstimator{.penalty = ridgeline::GroupLassoPenalty{.lambda = 0.1, .groups = groups}}.fit(X, y);
struct GroupLassoPenalty {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 0;
  /// Each feature's group; -1 leaves it unpenalized. Empty for a group for each categorical, and one for each other
  /// feature.
  Eigen::VectorXi groups{};

  static void list_settings(auto& self, auto& list) { list("lambda", self.lambda)("groups", self.groups); }
};

namespace detail {

template <>
inline constexpr PenaltyKind kind_of<GroupLassoPenalty> = PenaltyKind::groups;

void check_penalty(const GroupLassoPenalty& penalty);
PenaltyWeights penalty_weights(const GroupLassoPenalty& penalty, Index features, const Indices& levels = {});

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/group_lasso_penalty.ipp>
#endif
