#pragma once

#include <map>
#include <ridgeline/engine/proximal_newton/group_blocks.hpp>
#include <ridgeline/losses/group_lasso_penalty.hpp>

namespace ridgeline::detail {

/// The group lasso on the user's coefficients.
class GroupNorms final : public CustomPenalty {
 public:
  explicit GroupNorms(std::vector<FeatureGroup> groups) : groups_(std::move(groups)) {}

  [[nodiscard]] double value(const Matrix& W) const override {
    double sum = 0;
    for (const FeatureGroup& group : groups_) sum += group.weight * norm(W, group);
    return sum;
  }

  [[nodiscard]] bool couples_outputs() const override { return true; }
  [[nodiscard]] bool takes_any_steps() const override { return false; }
  [[nodiscard]] const std::vector<FeatureGroup>* groups() const override { return &groups_; }

  [[nodiscard]] std::shared_ptr<BlockPenalty> blocks(Objective& objective, IndexSet features) const override {
    return std::make_shared<GroupBlocks>(objective, groups_, features);
  }

  void prox(Matrix& W, const Matrix& step) const override {
    check_equal_steps(step);
    for (const FeatureGroup& group : groups_) {
      const double size = norm(W, group);
      const double threshold = step(0) * group.weight;
      for (const Index j : group.features) W.row(j) *= size > threshold ? 1 - threshold / size : 0.0;
    }
  }

  [[nodiscard]] std::shared_ptr<const CustomPenalty> times(double factor) const override {
    if (factor == 0) return nullptr;
    std::vector<FeatureGroup> scaled = groups_;
    for (FeatureGroup& group : scaled) group.weight *= factor;
    return std::make_shared<const GroupNorms>(std::move(scaled));
  }

 private:
  static double norm(const Matrix& W, const FeatureGroup& group) {
    double size = 0;
    for (const Index j : group.features) {
      for (Index k = 0; k < W.cols(); ++k) size = std::hypot(size, W(j, k));
    }
    return size;
  }

  std::vector<FeatureGroup> groups_;
};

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
