#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/proximal_newton/face_system.hpp>
#include <ridgeline/engine/proximal_newton/group_norm.hpp>
#include <ridgeline/engine/proximal_newton/working_set.hpp>

namespace ridgeline::detail {

/// Solves a `QuadraticModel` whose penalty is a sum of groups' norms.
///
/// 1. Take a few proximal gradient steps, which let groups enter and leave.
/// 2. On the groups that are not zero the objective is smooth, so take Newton's steps, which correlated features do
///    not slow. A group that a step carries past zero stops there.
/// 3. Repeat until no optimality condition is violated by much.
class GroupDescent {
 public:
  /// The model's Hessian.
  struct Quadratic {
    LinearMap times;
    Vector diagonal;                 ///< or an estimate of it
    const Matrix* matrix = nullptr;  ///< unless it is too large
  };

  /// `H` must outlive this object.
  GroupDescent(const Quadratic& H, std::vector<GroupNorm> groups, const QuadraticModel& model)
      : H_(H), groups_(std::move(groups)), x_(model.x), gradient_(model.gradient), metric_(H.diagonal) {
    for (const GroupNorm& group : groups_) {
      double largest = 0;
      for (const Member& m : group.members()) largest = std::max(largest, metric_[m.at]);
      for (const Member& m : group.members()) metric_[m.at] = largest;
    }
  }

  /// Stops when no optimality condition is violated by more than `accuracy`.
  ModelSolution solve(double accuracy) {
    constexpr int most_rounds = 40;
    constexpr int gradient_steps = 3;
    constexpr int most_newton_steps = 30;
    double last = violation();
    bool is_slow = true;
    int idle = 0;  // rounds in which the violation did not fall
    for (int round = 0; round < most_rounds && idle < 4 && Heartbeat::pulse(); ++round) {
      const bool needs_gradient_steps = is_slow || has_entrant(accuracy);
      for (int count = 0; needs_gradient_steps && count < gradient_steps; ++count) gradient_step();
      for (int count = 0; count < most_newton_steps && violation() > accuracy && newton_step(accuracy);) ++count;
      const double left = violation();
      if (left <= accuracy) return {x_, true};
      idle += left < last ? 0 : 1;
      is_slow = !(left < last / 4);
      last = left;
    }
    return {x_};
  }

 private:
  using Member = GroupNorm::Member;

  /// The penalty's Hessian in a group that is not zero is  R (I - u u') R,  where u = D x / |D x| and R = D / |D
  /// x|^(1/2).
  struct Face {
    Vector is_open;  // 1 for a parameter that may move, and else 0
    Vector u;
    Vector root;
  };

  [[nodiscard]] double violation() const { return group_violations(groups_, x_, gradient_).lpNorm<Eigen::Infinity>(); }

  [[nodiscard]] bool has_entrant(double accuracy) const {
    const Vector violations = group_violations(groups_, x_, gradient_);
    return ((1 - current_face().is_open.array()) * violations.array().abs() > accuracy).any();
  }

  /// Goes to `next` if that is lower. `image` is the Hessian times the step.
  bool move_to(Vector next, const Vector& image) {
    const Vector step = next - x_;
    if (!(step.dot(gradient_ + image / 2) + group_growth(groups_, x_, next) < 0)) return false;
    x_ = std::move(next);
    gradient_ += image;
    return true;
  }

  void gradient_step() {
    constexpr int most_trials = 40;  // a curvature of 1e12 times the diagonal is far beyond any number of features
    const auto try_length = [&](double length) {
      const auto own_length = [&](Index i) { return metric_[i] > 0 ? length / metric_[i] : 0.0; };
      Vector next = x_;
      for (Index i = 0; i < next.size(); ++i) next[i] -= own_length(i) * gradient_[i];
      for (const GroupNorm& group : groups_) group.prox(next, own_length(group.members()[0].at));
      const Vector step = next - x_;
      const Vector image = H_.times(step);
      if (length * step.dot(image) > step.dot(metric_.cwiseProduct(step))) return false;
      move_to(std::move(next), image);
      return true;
    };
    length_ = backtracking_search(std::min(2 * length_, 1.0), most_trials, try_length).length;
  }

  /// Returns true if it dropped a group, after which another step is worth its cost.
  bool newton_step(double accuracy) {
    constexpr int most_trials = 13;
    const Face face = current_face();
    const Vector descent = -face.is_open.cwiseProduct(group_violations(groups_, x_, gradient_));
    const Vector direction =
        H_.matrix != nullptr ? on_matrix(face, descent, accuracy) : by_conjugate_gradients(face, descent, accuracy);
    std::vector<double> crossings;  // the length at which each group has nothing left along its present direction
    double first = 1;
    for (const GroupNorm& group : groups_) {
      double inward = 0;
      for (const Member& m : group.members()) inward -= face.u[m.at] * group.weight(m) * direction[m.at];
      first = std::min(first, crossings.emplace_back(inward > 0 ? group.value(x_) / inward : infinity));
    }
    const auto try_length = [&](double length) {
      Vector next = x_ + length * direction;
      for (std::size_t g = 0; g < groups_.size(); ++g) {
        for (const Member& m : groups_[g].members()) next[m.at] *= crossings[g] <= length ? 0 : 1;
      }
      const Vector image = H_.times(next - x_);
      return move_to(std::move(next), image);
    };
    for (const double length : {1.0, 1.0 / 4, 1.0 / 16}) {  // these may drop several groups at once
      if (length > first && try_length(length)) return true;
    }
    return backtracking_search(first, most_trials, try_length).halvings == 0 && first < 1;
  }

  [[nodiscard]] Face current_face() const {
    Face face{Vector(x_.size()), Vector::Zero(x_.size()), Vector::Zero(x_.size())};
    for (Index i = 0; i < x_.size(); ++i) face.is_open[i] = H_.diagonal[i] > 0 ? 1 : 0;
    for (const GroupNorm& group : groups_) {
      const double size = group.value(x_);
      for (const Member& m : group.members()) {
        face.is_open[m.at] = size > 0 ? 1 : 0;
        if (size == 0) continue;
        face.u[m.at] = group.weight(m) * x_[m.at] / size;
        face.root[m.at] = group.weight(m) / std::sqrt(size);
      }
    }
    return face;
  }

  static double curvature(const Face& face, Index a, Index b) {
    return face.root[a] * ((a == b ? 1 : 0) - face.u[a] * face.u[b]) * face.root[b];
  }

  [[nodiscard]] Vector by_conjugate_gradients(const Face& face, const Vector& descent, double accuracy) const {
    constexpr int most_steps = 50;  // then the groups are worth revising
    Vector diagonal = H_.diagonal;
    for (Index i = 0; i < x_.size(); ++i)
      diagonal[i] = std::max(diagonal[i] + curvature(face, i, i), std::numeric_limits<double>::min());
    const auto times = [&](const Vector& v) -> Vector {
      Vector image = H_.times(v);
      for (const GroupNorm& group : groups_) {
        double along = 0;
        for (const Member& m : group.members()) along += face.u[m.at] * face.root[m.at] * v[m.at];
        for (const Member& m : group.members())
          image[m.at] += face.root[m.at] * (face.root[m.at] * v[m.at] - along * face.u[m.at]);
      }
      return face.is_open.cwiseProduct(image);
    };
    const auto precondition = [&](const Vector& r) -> Vector { return r.cwiseQuotient(diagonal); };
    const auto is_done = [&](const Vector& r) { return r.lpNorm<Eigen::Infinity>() <= accuracy / 2; };
    return conjugate_gradient(times, precondition, descent, most_steps, is_done).x;
  }

  [[nodiscard]] Vector on_matrix(const Face& face, const Vector& descent, double accuracy) {
    const Indices open = positive_entries(face.is_open);
    std::vector<FaceSystem::Block> blocks;
    for (const GroupNorm& group : groups_) {
      if (face.is_open[group.members()[0].at] == 0) continue;
      FaceSystem::Block& block = blocks.emplace_back();
      for (const Member& m : group.members()) block.places.push_back(IndexSet(open).find(m.at));
      const auto added = [&](Index a, Index b) {
        return curvature(face, open[block.places[a]], open[block.places[b]]);
      };
      block.added = Matrix::NullaryExpr(std::ssize(block.places), std::ssize(block.places), added);
    }
    const Vector step = system_.solve(*H_.matrix, open, blocks, gather(descent, open), accuracy);
    Vector direction = Vector::Zero(x_.size());
    for (Index at = 0; at < step.size(); ++at) direction[open[at]] = step[at];
    return direction;
  }

  const Quadratic& H_;
  FaceSystem system_;
  std::vector<GroupNorm> groups_;
  Vector x_;
  Vector gradient_;
  Vector metric_;      // the curvature that a gradient step assumes, which the members of a group share,
  double length_ = 1;  // over this
};

}  // namespace ridgeline::detail
