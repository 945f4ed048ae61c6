#pragma once

#include <ridgeline/engine/problem/objective.hpp>

namespace ridgeline::detail {

/// The parameters that one step of proximal Newton may change: for each output, some features and then
/// its intercept.
struct WorkingSet {
  std::vector<Indices> features;
  Indices parameters;  ///< their positions in x, increasing
  Indices any_output;  ///< the features that any output has
  bool has_all_violators = true;

  [[nodiscard]] Index size() const { return std::ssize(parameters); }
};

inline WorkingSet working_set_where(const Objective& objective, FunctionRef<bool(Index at, Index feature)> is_in) {
  const StandardizedMatrix& design = objective.matrix();
  WorkingSet set{.features = std::vector<Indices>(objective.outputs()), .parameters = {}, .any_output = {}};
  Vector used = Vector::Zero(design.features());
  for (Index k = 0; k < objective.outputs(); ++k) {
    const Index base = k * design.cols();
    for (Index j = 0; j < design.features(); ++j) {
      if (design.scale()[j] == 0 || !is_in(base + j, j)) continue;
      set.features[k].push_back(j);
      set.parameters.push_back(base + j);
      used[j] = 1;
    }
    set.parameters.push_back(base + design.features());
  }
  set.any_output = positive_entries(used);
  return set;
}

/// The nonzero parameters, those with no L1 penalty or bound, and as many again of the others: those that violate their
/// optimality condition most, or come nearest to it (Massias, Gramfort and Salmon, 2018).
inline WorkingSet choose_working_set(const Objective& objective, const Point& at, bool takes_all) {
  if (takes_all) return working_set_where(objective, [](Index, Index) { return true; });
  constexpr double candidate_share = 0.9;  // of the penalty; what the strong rule admits on a path of 100 steps
  const Vector& l1 = objective.l1();
  const auto is_kept = [&](Index i, Index j) { return at.x[i] != 0 || (l1[j] == 0 && !objective.box().bounds(j)); };
  const auto excess = [&](Index i, Index j) {
    if (objective.box().blocks(j, 0, at.gradient[i])) return -infinity;
    return std::abs(at.gradient[i]) >= candidate_share * l1[j] ? std::abs(at.gradient[i]) - l1[j] : -infinity;
  };
  Index kept = 0;
  std::vector<double> candidates;
  for (Index base = 0; base < at.x.size(); base += l1.size()) {
    for (Index j = 0; j + 1 < l1.size(); ++j) {
      if (objective.matrix().scale()[j] == 0) continue;
      if (is_kept(base + j, j)) {
        ++kept;
      } else if (excess(base + j, j) > -infinity) {
        candidates.push_back(excess(base + j, j));
      }
    }
  }
  Index room = std::max(kept, least_added(objective.shape()));
  double cut = std::numeric_limits<double>::lowest();
  const bool crowded = std::ssize(candidates) > room;
  if (crowded) {
    std::nth_element(candidates.begin(), candidates.begin() + room - 1, candidates.end(), std::greater<>());
    cut = candidates[room - 1];
    room -= std::count_if(candidates.begin(), candidates.end(), [&](double value) { return value > cut; });
  }
  WorkingSet set = working_set_where(objective, [&](Index i, Index j) {
    return is_kept(i, j) || excess(i, j) > cut || (excess(i, j) == cut && room-- > 0);
  });
  set.has_all_violators = !crowded || cut <= 0;
  return set;
}

/// The problem that a step solves, over a working set: to minimize, in the change d from `x`,
///
///     gradient . d + d' H d / 2 + sum_j l1_j |x_j + d_j|,   where H is the loss's Hessian plus diag(l2),
///
/// with x + d inside the `box`.
struct QuadraticModel {
  Vector x;
  Vector gradient;
  Vector l1;
  Vector l2;
  Box box{};

  /// That of `objective` at the point `at`.
  static QuadraticModel of(const Objective& objective, const Point& at, const WorkingSet& set) {
    Indices columns = set.parameters;
    for (Index& j : columns) j %= objective.matrix().cols();
    const Box& all = objective.box();
    return {gather(at.x, set.parameters), gather(at.gradient, set.parameters), gather(objective.l1(), columns),
            gather(objective.l2(), columns),
            all.empty() ? Box{} : Box{gather(all.lower, columns), gather(all.upper, columns)}};
  }

  // Each of these is about coordinate `i`, when it has this `value`.

  /// The subgradient of least size, given the `slope` of the smooth part.
  [[nodiscard]] double violation(Index i, double value, double slope) const {
    const double least = Objective::violation(value, slope, l1[i]);
    return box.blocks(i, value, least) ? 0.0 : least;
  }

  /// Whether it is on neither a kink nor a bound.
  [[nodiscard]] bool is_smooth_at(Index i, double value) const {
    return (value != 0 || l1[i] == 0) && box.is_inside(i, value);
  }

  /// The first kink or bound that it would meet along `step`.
  [[nodiscard]] double next_stop(Index i, double value, double step) const {
    const bool nears_kink = l1[i] > 0 && (step > 0 ? value <= 0 : value >= 0);
    return nears_kink ? box.clamp(i, 0) : step > 0 ? box.high(i) : box.low(i);
  }
};

struct ModelSolution {
  Vector x;
  bool reached = false;  ///< the accuracy that was asked for
  bool exact = false;    ///< to rounding, by a well-conditioned factorization
  bool ill_conditioned = false;
};

}  // namespace ridgeline::detail
