#pragma once

#include <map>
#include <ridgeline/engine/losses/group_norms.hpp>
#include <ridgeline/losses/group_lasso_penalty.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void check_penalty(const GroupLassoPenalty& penalty) { check_nonnegative("lambda", penalty.lambda); }

RIDGELINE_INLINE PenaltyWeights penalty_weights(const GroupLassoPenalty& penalty, Index features,
                                                const Indices& levels) {
  check_penalty(penalty);
  if (penalty.groups.size() > 0 && penalty.groups.size() != features)
    reject("the penalty's ", at_setting("groups"), " has ", penalty.groups.size(), " entries but X has ", features,
           " columns");
  Indices names = identity_order(features);
  auto end = names.end();
  for (auto count = levels.rbegin(); count != levels.rend(); end -= *count++)
    std::fill(end - *count, end, end - *count - names.begin());
  if (penalty.groups.size() > 0) names.assign(penalty.groups.begin(), penalty.groups.end());

  std::map<Index, Indices> members;
  for (Index j = 0; j < features; ++j) {
    if (names[j] < -1) reject(at_column(j), " is in group ", names[j], ", but the least is -1, for no penalty");
    if (names[j] >= 0) members[names[j]].push_back(j);
  }
  std::vector<FeatureGroup> groups;
  groups.reserve(members.size());
  for (auto& [name, own] : members) {
    const double weight = penalty.lambda * std::sqrt(static_cast<double>(own.size()));
    groups.push_back({std::move(own), weight});
  }
  PenaltyWeights weights{Vector::Zero(features), Vector::Zero(features)};
  if (penalty.lambda > 0 && !groups.empty()) weights.custom = std::make_shared<const GroupNorms>(std::move(groups));
  return weights;
}

}  // namespace ridgeline::detail
