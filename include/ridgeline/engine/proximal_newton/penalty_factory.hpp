#pragma once

#include <ridgeline/engine/proximal_newton/elastic_net_blocks.hpp>

namespace ridgeline::detail {

/// A problem's penalty, taken apart into the weights that an `Objective` holds and the `BlockPenalty` that combines
/// them.
class PenaltyFactory {
 public:
  explicit PenaltyFactory(const PenaltyWeights& penalty)
      : weights_(penalty.custom != nullptr ? PenaltyWeights{penalty.on_features(), penalty.l2} : penalty),
        custom_(penalty.custom) {}

  [[nodiscard]] const PenaltyWeights& weights() const { return weights_; }
  [[nodiscard]] bool is_elastic_net() const { return custom_ == nullptr; }

  /// `objective` must have a multiple of the `weights`.
  [[nodiscard]] std::shared_ptr<BlockPenalty> make(Objective& objective) const {
    if (is_elastic_net()) return std::make_shared<ElasticNetBlocks>(objective);
    return custom_->blocks(objective, subset_.empty() ? IndexSet(objective.matrix().all_features()) : subset_);
  }

  /// The same penalty, which must have no bounds, for `design.subset(features)`.
  [[nodiscard]] PenaltyFactory on_subset(const StandardizedMatrix& design, const Indices& features) const {
    const PenaltyWeights scaled = in_design_units(weights_, design);
    PenaltyFactory own({gather(scaled.l1, features), gather(scaled.l2, features)});
    own.custom_ = custom_;
    own.subset_ = features;
    return own;
  }

 private:
  PenaltyWeights weights_;
  std::shared_ptr<const CustomPenalty> custom_;
  Indices subset_;  // empty for all features
};

}  // namespace ridgeline::detail
