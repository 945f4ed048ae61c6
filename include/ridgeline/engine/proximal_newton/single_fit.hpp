#pragma once

#include <ridgeline/engine/problem/situation.hpp>
#include <ridgeline/engine/proximal_newton/proximal_newton.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>
#include <unordered_map>

namespace ridgeline::detail {

/// `ProximalNewton` on rows that are standardized for this penalty.
inline bool solve_by_proximal_newton(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  part.rows.standardize(part.penalty.l2);
  const PenaltyFactory penalty(part.penalty);
  PrimalRun run({part.rows, part.losses, penalty.weights()});
  const auto proximal_newton = [&](const Vector& start) {
    ProximalNewton solver(run.objective, run.null, penalty, start);
    solver.solve(monitor);
    return solver.point().x;
  };
  estimate = {run.minimize(proximal_newton, penalty.weights(), std::move(estimate.parameters), monitor)};
  return !monitor.gave_up();
}

/// The features that can have a nonzero coefficient. If the derivative of row i's weighted loss never exceeds d_i, then
/// the gradient of feature j never exceeds sum_i d_i |x_ij|, and an L1 penalty above that keeps it at zero. A convex
/// loss has its largest derivatives at the two ends, so d comes from probing there. The rows must not be standardized.
inline Indices possible_features(const Subproblem& part) {
  constexpr double end_of_scores = 1e100;
  const Design& design = part.design();
  const auto slopes_at = [&](double score) -> Vector {
    return part.loss().derivatives(Matrix::Constant(design.rows(), 1, score)).cwiseAbs();
  };
  const Vector left = slopes_at(-end_of_scores);
  const Vector right = slopes_at(end_of_scores);
  if (!(left.sum() + right.sum() < std::sqrt(end_of_scores))) return identity_order(design.features());

  const Vector d = left.cwiseMax(right);
  Vector unused;
  Vector excess = -part.penalty.l1;
  for (Index i = 0; i < design.rows(); ++i) {
    design.row(i, unused).for_each([&](Index j, double x) { excess[j] += d[i] * std::abs(x); });
  }
  return positive_entries(excess);
}

/// The `features` without those that equal an earlier one, as the rare words of one text do. Under an L1 penalty alone
/// the first can stand for them all, and trading among them would slow every step.
inline Indices without_repeats(const Subproblem& part, const Indices& features) {
  if (part.penalty.l2.minCoeff() > 0) return features;
  const Compressed columns = part.design().columns(features);
  const Vector probe = Random(0).normal(columns.length, 1);
  const Vector& l1 = part.penalty.l1;
  std::unordered_map<double, Index> firsts(features.size());  // by their product with the probe
  Indices distinct;
  for (Index at = 0; at < columns.lines(); ++at) {
    const Index j = features[at];
    const Line x = columns[at];
    if (l1[j] > 0 && part.penalty.l2[j] == 0) {
      const Index first = firsts.try_emplace(x.dot(probe.data()), at).first->second;
      bool is_repeat = first != at && l1[features[first]] == l1[j];
      if (is_repeat) for_both(x, columns[first], [&](Index, double a, double b) { is_repeat = is_repeat && a == b; });
      if (is_repeat) continue;
    }
    distinct.push_back(j);
  }
  return distinct;
}

/// Proximal Newton on a copy of the distinct `possible_features`, if they are the minority. Logistic regression on text
/// with word pairs needs it: under a strong penalty most are too rare to enter, and leaving them out saves a third of
/// the time.
inline bool solve_without_rare_features(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  const Index p = part.rows.features();
  Indices kept = part.rows.is_standardized() ? Indices() : without_repeats(part, possible_features(part));
  if (kept.empty() || 2 * std::ssize(kept) > p) return solve_by_proximal_newton(part, monitor, estimate);

  const std::shared_ptr<Design> copy = part.design().subset(kept);
  const PenaltyWeights penalty{gather(part.penalty.l1, kept), gather(part.penalty.l2, kept)};
  kept.push_back(p);
  Estimate own{estimate.parameters.size() > 0 ? gather_rows(estimate.parameters, kept) : Matrix()};
  const bool is_over = solve_by_proximal_newton({*copy, part.losses, penalty}, monitor, own);
  estimate = {large_zeros(p + 1, 1)};
  for (Index at = 0; at < std::ssize(kept); ++at) estimate.parameters(kept[at]) = own.parameters(at);
  return is_over;
}

/// Whether proximal Newton should get only the features that can enter.
inline bool drops_rare_features(const Situation& situation) {
  const auto& [shape, loss, penalty, algorithms] = situation;
  return shape.is_sparse && !shape.is_pooled && is_very_wide(shape) && shape.scores == 1 && !loss.is_quadratic &&
         !loss.is_coupled && !penalty.has_bounds && !penalty.is_custom;
}

}  // namespace ridgeline::detail
