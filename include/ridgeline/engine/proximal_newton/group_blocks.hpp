#pragma once

#include <ridgeline/engine/proximal_newton/block_penalty.hpp>
#include <ridgeline/engine/proximal_newton/group_descent.hpp>

namespace ridgeline::detail {

/// The group lasso. A block is a group's features with all their outputs, and costs their `GroupNorm`.
class GroupBlocks final : public BlockPenalty {
 public:
  /// The objective's columns are these `features` of those that the `groups` name.
  GroupBlocks(Objective& objective, const std::vector<FeatureGroup>& groups, IndexSet features)
      : BlockPenalty(objective) {
    const Vector& weights = objective.l1();
    for (const FeatureGroup& group : groups) {
      std::vector<GroupNorm::Member> members;
      for (const Index feature : group.features) {
        const Index j = features.find(feature);
        if (j < 0 || weights[j] == 0) continue;
        for (Index at = j; at < objective.size(); at += weights.size()) members.push_back({at, j});
      }
      if (!members.empty()) groups_.emplace_back(std::move(members), weights);
    }
  }

  [[nodiscard]] double value(const Vector& x) const override {
    double sum = 0;
    for (const GroupNorm& group : groups_) sum += group.value(x);
    return sum;
  }

  [[nodiscard]] Vector violations(const Point& at) const override {
    return group_violations(groups_, at.x, at.gradient);
  }

  [[nodiscard]] Vector dual_norms(const ConstVectorRef& gradient) const override {
    Vector norms = Vector::Zero(objective_.matrix().features());
    for (const GroupNorm& group : groups_) {
      const double norm = group.dual_norm(gradient);
      for (const GroupNorm::Member& m : group.members()) norms[m.feature] = norm;
    }
    return norms;
  }

  [[nodiscard]] const char* method_name() const override { return "proximal Newton on groups"; }

  [[nodiscard]] Index largest_gram() const override {
    return objective_.matrix().is_sparse() ? 2 * sparse_gram_size : direct_size;
  }

  ModelSolution solve_on_gram(const InnerProblem& inner, const Matrix& H, const Matrix& /*root*/) override {
    constexpr double reduction = 1e-4;  // digits are cheap here, beside a new Gram matrix
    const auto times = [&](const Vector& v) -> Vector { return H.selfadjointView<Eigen::Lower>() * v; };
    return GroupDescent({times, H.diagonal(), &H}, groups_in(inner.set), inner.model)
        .solve(reduction * inner.violation);
  }

  ModelSolution solve_on_rows(const InnerProblem& inner, const CurvedRows& rows) override {
    constexpr double reduction = 0.05;  // each product is a pass over X
    const MatrixFreeHessian H(objective_, rows, inner.set);
    const auto times = [&](const Vector& v) { return H.times(v); };
    return GroupDescent({times, H.diagonal()}, groups_in(inner.set), inner.model).solve(reduction * inner.violation);
  }

  [[nodiscard]] double promised_decrease(const InnerProblem& inner, const Vector& x) const override {
    return -inner.model.gradient.dot(x - inner.model.x) - group_growth(groups_in(inner.set), inner.model.x, x);
  }

 private:
  /// The groups in the set, with their members' places in it.
  [[nodiscard]] std::vector<GroupNorm> groups_in(const WorkingSet& set) const {
    const IndexSet parameters(set.parameters);
    std::vector<GroupNorm> inside;
    for (const GroupNorm& group : groups_) {
      if (parameters.find(group.members()[0].at) < 0) continue;
      std::vector<GroupNorm::Member> members = group.members();
      for (GroupNorm::Member& m : members) m.at = parameters.find(m.at);
      inside.emplace_back(std::move(members), objective_.l1());
    }
    return inside;
  }

  std::vector<GroupNorm> groups_;
};

}  // namespace ridgeline::detail
