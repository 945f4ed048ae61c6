#pragma once

#include <ridgeline/engine/stopping/bounded_decrement.hpp>
#include <ridgeline/engine/stopping/null_model.hpp>

namespace ridgeline::detail {

/// The Fenchel-Young gap of a parameter `x` in column `j`, which has bounds, against the dual point's gradient `g`.
inline double gap_within_bounds(const Objective& objective, Index j, double x, double g) {
  const double l1 = objective.l1()[j];
  const double l2 = objective.l2()[j];
  if (l2 == 0 && std::abs(g) > l1 && objective.box().blocks(j, x, g)) return 0;
  const double v = objective.box().clamp(j, l2 > 0 ? soft_threshold(-g, l1) / l2 : 0.0);  // the best against g
  const double slope = l2 > 0 ? g + l2 * v : std::clamp(g, -l1, l1);
  return l2 * (x - v) * (x - v) / 2 + std::max(0.0, l1 * (std::abs(x) - std::abs(v)) + slope * (x - v));
}

/// The Fenchel-Young gap of the loss against its own derivative times c <= 1. It is (1 - c)^2 times the loss if that is
/// quadratic, and at most (1 - c) times any other convex loss that is never negative.
inline double loss_gap(const Objective& objective, double c) {
  return (objective.loss().properties().is_quadratic ? (1 - c) * (1 - c) : 1 - c) * std::abs(objective.loss_value());
}

/// An upper bound on the elastic net's duality gap at `at`, the point that `objective` last evaluated. It is valid once
/// the gradient of every unpenalized parameter is zero.
///
/// The dual point is the loss's derivative times c <= 1. The gap is then a sum of Fenchel-Young gaps: one
/// for each penalized parameter, and the `loss_gap`.
///
/// Each entry of the gradient is known only to within `noise`. It is taken at the most favourable value in
/// that range, and the gap is charged for the difference.
inline double duality_gap(const Objective& objective, const Point& at, double noise) {
  const Vector& l1 = objective.l1();
  const Vector& l2 = objective.l2();
  Vector loss_gradient(at.x.size());
  double charged = 0;
  double needed = 1;  // the largest c that is feasible
  double inside = 1;  // the largest c that leaves every L2 term of the dual at zero
  for (Index base = 0; base < at.x.size(); base += l1.size()) {
    for (Index j = 0; j < l1.size(); ++j) {
      const double x = at.x[base + j];
      const double excused = std::clamp(objective.violation_in(j, x, at.gradient[base + j]), -noise, noise);
      const double g = loss_gradient[base + j] = at.gradient[base + j] - excused - l2[j] * x;
      if (l1[j] == 0) continue;
      charged += std::abs(excused * x);
      if (std::abs(g) <= l1[j] || objective.box().blocks(j, x, g)) continue;
      inside = std::min(inside, l1[j] / std::abs(g));
      if (l2[j] == 0) needed = std::min(needed, l1[j] / std::abs(g));
    }
  }
  const auto gap_at = [&](double c) {
    double gap = charged + loss_gap(objective, c);
    for (Index base = 0; base < at.x.size(); base += l1.size()) {
      for (Index j = 0; j < l1.size(); ++j) {
        const double x = at.x[base + j];
        const double g = c * loss_gradient[base + j];
        if (objective.is_free(j) || (x == 0 && std::abs(g) <= l1[j])) continue;
        if (objective.box().bounds(j)) {
          gap += gap_within_bounds(objective, j, x, g);
          continue;
        }
        // With v the best parameter against this g, the Fenchel-Young gap, in a form that does not cancel.
        const double v = l2[j] > 0 ? soft_threshold(-g, l1[j]) / l2[j] : 0.0;
        gap += l2[j] * (x - v) * (x - v) / 2 + std::max(0.0, l1[j] * std::abs(x) + std::clamp(g, -l1[j], l1[j]) * x);
      }
    }
    return gap;
  };
  return inside < needed ? std::min(gap_at(needed), gap_at(inside)) : gap_at(needed);
}

/// The error that rounding leaves in an entry of the gradient at `at`, the point that `objective` last evaluated. It
/// comes from the rows' own derivatives and curvatures there, which may be far below those at the null model.
inline double gradient_noise_at(const Objective& objective, const Point& at) {
  const Matrix sums = objective.reduce(objective.iterate(), by_sum, [](const ScoredRows& some) {
    return as_column({some.loss.derivatives(some.scores).lpNorm<1>(), some.loss.curvatures(some.scores).sum()});
  });
  return 4 * epsilon * (sums(0) + sums(1) * at.x.lpNorm<1>());
}

/// Takes Newton's step in the one intercept, if that is so short that it needs no search. Returns whether it did.
inline bool nudge_intercept(Objective& objective, Point& at, const ProblemScale& null) {
  if (objective.outputs() > 1 || objective.matrix().is_pooled() || objective.loss().coupled() != nullptr) return false;
  const Index last = at.x.size() - 1;
  const double step = -at.gradient[last] / objective.loss().curvatures(objective.scores()).sum();
  if (!(std::abs(step) < 1e-4 * null.derivative / null.curvature)) return false;
  at.x[last] += step;
  at = objective.evaluate(std::move(at.x), objective.scores().array() + step);
  return true;
}

/// `relative_gap()`, a duality gap at `at` that is valid once the unpenalized parameters are at their best. Before this
/// reports one within `tolerance`, it minimizes over those, which may move `at`. Infinite if they have no minimum.
inline double valid_gap(Objective& objective, Point& at, const NullModel& null, double tolerance,
                        FunctionRef<double()> relative_gap) {
  const double gap = relative_gap();
  if (!(gap <= tolerance)) return gap;
  const double noise = null.size.gradient_noise(at.x);
  const auto intercepts_rest = [&] {
    return as_matrix(at.gradient, objective.matrix().cols()).bottomRows(1).lpNorm<Eigen::Infinity>() <= noise;
  };
  if (objective.free_features().empty()) {
    if (intercepts_rest()) return gap;
    for (int tries = 0; tries < 2 && nudge_intercept(objective, at, null.size); ++tries) {
      if (intercepts_rest()) return relative_gap();
    }
  }
  Matrix scores = objective.scores();
  const bool is_stationary = minimize_unpenalized(objective, objective.free_features(), at.x, scores);
  at = objective.evaluate(std::move(at.x), std::move(scores));
  return is_stationary ? relative_gap() : infinity;
}

/// The duality gap at `at`, relative to the objective; or where bounds leave none, the decrement within them. It may
/// move `at`. Infinite if there is no usable gap. `known_noise` is as in `duality_gap`.
inline double certified_gap(Objective& objective, Point& at, const NullModel& null, double tolerance,
                            double known_noise = 0) {
  if (!objective.loss().properties().may_be_unbounded) {
    // A loss is never negative, so the objective bounds its own gap.
    const double whole = relative_error(std::abs(at.value) + objective.l1_value(at.x), 0, null.size.value);
    if (whole <= tolerance * tolerance) return whole;
  }
  if (objective.has_bounds_alone()) return decrement_within_bounds(objective, at, null.size, tolerance);
  if (objective.is_smooth() && !objective.free_features().empty() && objective.l2().sum() == 0) return infinity;
  // Only a quadratic's noise is the same everywhere: other losses can shrink a gradient far below it and still mean it.
  const bool is_uniform = objective.loss().properties().is_quadratic && !objective.is_smooth();
  const double excused = is_uniform ? null.size.gradient_noise(at.x) : known_noise;
  return valid_gap(objective, at, null, tolerance, [&] {
    return relative_error(duality_gap(objective, at, excused), at.value + objective.l1_value(at.x), null.size.value);
  });
}

}  // namespace ridgeline::detail
