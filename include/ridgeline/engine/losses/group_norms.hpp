#pragma once

#include <ridgeline/engine/proximal_newton/group_blocks.hpp>

namespace ridgeline::detail {

/// A weighted sum of the Euclidean norms of groups of the user's coefficients.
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

}  // namespace ridgeline::detail
