#pragma once

#include <ridgeline/engine/proximal_newton/group_descent.hpp>
#include <ridgeline/engine/proximal_newton/kept_gram.hpp>
#include <ridgeline/engine/stopping/duality_gap.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// Proximal Newton on working sets, for a smooth loss with the group lasso's penalty.
///
/// 1. Compute the duality gap over all groups, and stop if it is within the tolerance.
/// 2. Choose a working set: the nonzero groups, and those that most want to leave zero.
/// 3. On that set, minimize the loss's quadratic model plus the penalty, by `GroupDescent`.
/// 4. Halve the step until the objective falls enough, and repeat.
///
/// The norms are those of the user's coefficients. So it works on V, where all members of a group have the scale of the
/// widest: the design's parameters are V times `units_`.
class GroupNewton {
 public:
  /// `objective` has the smooth part, and an L1 term that only says which features are not free.
  GroupNewton(Objective& objective, const NullModel& null, const std::vector<FeatureGroup>& groups)
      : objective_(objective), null_(null), gram_(objective), units_(Vector::Ones(objective.matrix().cols())) {
    const Vector& scale = objective.matrix().scale();
    for (FeatureGroup group : groups) {
      std::erase_if(group.features, [&](Index j) { return scale[j] == 0; });
      if (group.features.empty()) continue;
      const double least = gather(scale, group.features).minCoeff();
      for (const Index j : group.features) units_[j] = least / scale[j];
      group.weight *= least;
      groups_.push_back(std::move(group));
    }
  }

  /// Starts at `start`, or at the null fit if that is empty or worse.
  Vector solve(const Vector& start, Monitor& monitor) {
    monitor.name_method("proximal Newton on groups");
    if (start.size() > 0) at_ = objective_.evaluate(start);
    if (start.size() == 0 || !(value() <= null_.size.value)) at_ = objective_.evaluate(null_.x, null_.scores);
    const bool is_quadratic = objective_.loss().properties().is_quadratic;
    // A small problem takes one more step after the gap has passed, for the last digits.
    for (bool may_end = !monitor.can_spare(partial_step_cost(objective_.shape()));;) {
      const double error = gap(monitor.tolerance(), is_quadratic ? null_.size.gradient_noise(at_.x) : 0.0);
      monitor.has_certificate = error <= monitor.tolerance();
      if (monitor.ends_at(value(), error, monitor.has_certificate && may_end)) break;
      may_end = may_end || monitor.has_certificate;
      if (!step() && !monitor.has_certificate && monitor.end(Status::stalled)) break;
    }
    if (monitor.report().status != Status::stalled) return at_.x;
    // A tiny penalty can be within a few digits of the gradient's rounding, and the gap cannot close past their ratio.
    const double error = gap(monitor.tolerance(), gradient_noise_at(objective_, at_));
    monitor.record(value(), error);
    if (error <= monitor.tolerance()) monitor.end(Status::converged);
    return at_.x;
  }

 private:
  [[nodiscard]] Matrix parameters() const { return as_matrix(at_.x, units_.size()).array().colwise() / units_.array(); }
  [[nodiscard]] Matrix gradient() const { return units_.asDiagonal() * as_matrix(at_.gradient, units_.size()); }

  [[nodiscard]] double value() const {
    const Matrix V = parameters();
    double sum = at_.value;
    for (const FeatureGroup& group : groups_) sum += group.weight * group_norm(V, group);
    return sum;
  }

  /// As `duality_gap`, with a group's norm in place of a coefficient's size.
  double gap(double tolerance, double noise) {
    return valid_gap(objective_, at_, null_, tolerance, [&] {
      const Matrix V = parameters();
      const Matrix excused = group_violations(groups_, V, gradient()).cwiseMin(noise).cwiseMax(-noise);
      const Matrix G = gradient() - excused;
      double c = 1;
      for (const FeatureGroup& group : groups_) c = std::min(c, group.weight / group_norm(G, group));
      double sum = (objective_.loss().properties().is_quadratic ? (1 - c) * (1 - c) : 1 - c) * std::abs(at_.value);
      for (const FeatureGroup& group : groups_) {
        sum += std::max(0.0, group.weight * group_norm(V, group) + c * group_dot(G, V, group)) +
               std::abs(group_dot(excused, V, group));
      }
      return relative_error(sum, value(), null_.size.value);
    });
  }

  /// The nonzero groups, and about as many features again from those whose gradient most exceeds their weight.
  [[nodiscard]] WorkingSet choose_set(const Matrix& V, const Matrix& G) const {
    constexpr double candidate_share = 0.9;  // of the weight; what the strong rule admits on a path of 100 steps
    Vector is_in = Vector::Ones(V.rows());
    std::vector<std::pair<double, const FeatureGroup*>> candidates;
    Index room = 0;
    for (const FeatureGroup& group : groups_) {
      const bool is_zero = group_norm(V, group) == 0;
      room += is_zero ? 0 : std::ssize(group.features);
      for (const Index j : group.features) is_in[j] = is_zero ? 0 : 1;
      const double pull = group_norm(G, group) / group.weight;
      if (is_zero && pull >= candidate_share) candidates.emplace_back(pull, &group);
    }
    std::ranges::stable_sort(candidates, [](const auto& a, const auto& b) { return a.first > b.first; });
    room = std::max(room, least_added(objective_.shape()) / V.cols() + 1);
    for (auto next = candidates.begin(); next != candidates.end() && room > 0; ++next) {
      for (const Index j : next->second->features) is_in[j] = 1;
      room -= std::ssize(next->second->features);
    }
    return working_set_where(objective_, [&](Index, Index j) { return is_in[j] > 0; });
  }

  /// The groups in the set, with their features numbered by their places in it.
  [[nodiscard]] std::vector<FeatureGroup> groups_in(const WorkingSet& set) const {
    const IndexSet features(set.any_output);
    std::vector<FeatureGroup> inside;
    for (const FeatureGroup& group : groups_) {
      if (features.find(group.features[0]) < 0) continue;
      for (Index& j : inside.emplace_back(group).features) j = features.find(j);
    }
    return inside;
  }

  /// Returns false if it finds no lower point.
  bool step() {
    const Matrix V = parameters();
    const Matrix G = gradient();
    const double violation = group_violations(groups_, V, G).lpNorm<Eigen::Infinity>();
    const WorkingSet set = choose_set(V, G);
    const std::vector<FeatureGroup> groups = groups_in(set);
    Indices rows = set.any_output;
    rows.push_back(objective_.matrix().features());
    const Vector units = gather(units_, rows).replicate(V.cols(), 1);

    const NewtonCurvature local(objective_, objective_.iterate(), null_.size, violation);
    const Hessian whole(local.rows, objective_.l2(), objective_.matrix().all_features());
    Matrix stored;
    Vector diagonal;
    if (set.size() <= (objective_.matrix().is_sparse() ? 2 * sparse_gram_size : direct_size)) {
      if (!objective_.loss().properties().is_quadratic) gram_.forget();
      stored = units.asDiagonal() * gram_.hessian(set, QuadraticModel::of(objective_, at_, set), local.rows) *
               units.asDiagonal();
      diagonal = stored.diagonal();
    } else {
      const Matrix sums = local.rows.reduce(by_sum, [](const Design& design, const Curvature& curvature) {
        return Matrix(design.gram_diagonal(curvature.mean_diagonal()));
      });
      diagonal = gather(sums, rows).replicate(V.cols(), 1).cwiseProduct(units.cwiseAbs2());
    }
    const auto times = [&](const Vector& v) -> Vector {
      if (stored.size() > 0) return stored * v;
      return units.cwiseProduct(
          gather(whole.times(spread_over(set, units.cwiseProduct(v), Vector::Zero(at_.x.size()))), set.parameters));
    };
    const GroupDescent::Quadratic H{times, diagonal, stored};
    const Matrix from = gather_rows(V, rows);
    const Matrix slope = gather_rows(G, rows);
    const Matrix to = GroupDescent(H, groups, from, slope).solve((stored.size() > 0 ? 1e-4 : 0.05) * violation);
    const double promised = -slope.cwiseProduct(to - from).sum() - group_growth(groups, from, to - from);
    return promised > 0 && backtrack(spread_over(set, units.cwiseProduct(flat(to)), at_.x), promised);
  }

  /// `all`, with the entries of the set replaced.
  static Vector spread_over(const WorkingSet& set, const Vector& own, Vector all) {
    for (Index i = 0; i < set.size(); ++i) all[set.parameters[i]] = own[i];
    return all;
  }

  bool backtrack(Vector x, double promised) {
    constexpr int most_halvings = 60;
    const double before = value();
    const double noise =
        value_noise * std::sqrt(std::abs(before)) * std::sqrt(std::abs(before) + std::abs(null_.size.value));
    const Vector from = at_.x;
    for (int halving = 0; halving < most_halvings; ++halving, promised /= 2) {
      at_ = objective_.evaluate(x);
      if (value() <= before - sufficient_decrease * promised + noise) return true;
      x = (x + from) / 2;
    }
    at_ = objective_.evaluate(from);
    return false;
  }

  Objective& objective_;
  const NullModel& null_;
  KeptGram gram_;
  Vector units_;
  std::vector<FeatureGroup> groups_;  // their live features, and their weights on V
  Point at_;
};

inline bool solve_by_group_newton(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  part.rows.standardize(part.penalty.l2);
  const PenaltyWeights held{part.penalty.on_features(), part.penalty.l2};
  PrimalRun run({part.rows, part.losses, held});
  const auto group_newton = [&](const Vector& start) {
    return GroupNewton(run.objective, run.null, *part.penalty.groups()).solve(start, monitor);
  };
  estimate = {run.minimize(group_newton, held, std::move(estimate.parameters), monitor)};
  return !monitor.gave_up();
}

}  // namespace ridgeline::detail
