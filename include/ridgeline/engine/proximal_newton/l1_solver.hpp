#pragma once

#include <ridgeline/engine/problem/situation.hpp>
#include <ridgeline/engine/proximal_newton/proximal_newton.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// `ProximalNewton` on rows that are standardized for this penalty.
inline bool solve_by_proximal_newton(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  part.rows.standardize(part.penalty.l2);
  PrimalRun run(part);
  const auto proximal_newton = [&](const Vector& start) {
    ProximalNewton solver(run.objective, run.null, start);
    solver.solve(monitor);
    return solver.point().x;
  };
  estimate = {run.minimize(proximal_newton, part.penalty, std::move(estimate.parameters), monitor)};
  return !monitor.gave_up();
}

/// The fit at one penalty of a path, for the user's features and the coded target.
struct PathStep {
  Monitor monitor;
  Matrix parameters;
};

/// One `ProximalNewton` solver that goes through falling multiples of a penalty.
class L1Path {
 public:
  /// The rows must be standardized. What `part` and `lambdas` refer to must outlive this object. Each fit gets a copy
  /// of the `fresh` monitor. `start` is empty, or parameters like those of a step.
  L1Path(const Subproblem& part, std::span<const double> lambdas, Monitor fresh, const Matrix& start)
      : part_(part), lambdas_(lambdas), fresh_(std::move(fresh)), run_(part) {
    run_.objective.set_penalty(part.penalty.times(lambdas[0]));
    solver_.emplace(run_.objective, run_.null, start.size() > 0 ? Vector(flat(part.rows.from_user(start))) : Vector());
    if (start.size() == 0 && !run_.objective.free_features().empty()) solver_->move_to_unpenalized_fit();
  }
  L1Path(const L1Path&) = delete;
  L1Path& operator=(const L1Path&) = delete;

  PathStep next() {
    const PenaltyWeights penalty = part_.penalty.times(lambdas_[done_]);
    solver_->set_penalty(penalty);
    extrapolate();
    ++done_;
    PathStep step{fresh_, {}};
    const auto go_on = [&](const Vector& restart) {
      if (restart.size() > 0) solver_.emplace(run_.objective, run_.null, restart);
      solver_->solve(step.monitor);
      return solver_->point().x;
    };
    step.parameters = run_.minimize(go_on, penalty, {}, step.monitor);
    return step;
  }

 private:
  /// While its signs hold, the lasso's solution is linear in the penalty. So a large sparse problem, whose steps are
  /// iterative, starts on the line through the last two solutions. A coefficient that would cross zero stops there.
  void extrapolate() {
    if (!part_.rows.is_sparse() || !part_.loss().properties().is_quadratic || !part_.penalty.box.empty()) return;
    const Vector& last = solver_->point().x;
    const Vector before = std::exchange(before_, last);
    if (done_ < 2) return;
    const double share = (lambdas_[done_] - lambdas_[done_ - 1]) / (lambdas_[done_ - 1] - lambdas_[done_ - 2]);
    if (!(share > 0 && share < 2) || (last.array() != 0).count() < sparse_gram_size) return;
    Vector x = last + share * (last - before);
    x = (x.array() * last.array() > 0 || run_.objective.l1().array() == 0).select(x, 0.0);
    Matrix scores = run_.objective.scores_of(part_.rows.all_features(), x);
    solver_->move_to(std::move(x), std::move(scores));
  }

  Subproblem part_;
  std::span<const double> lambdas_;
  Monitor fresh_;
  PrimalRun run_;
  std::optional<ProximalNewton> solver_;
  std::size_t done_ = 0;
  Vector before_;  // the solution before the last
};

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

/// Proximal Newton on a copy of the `possible_features`, if they are the minority. Most words of a text are too rare.
inline bool solve_without_rare_features(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  const Index p = part.rows.features();
  Indices kept = part.rows.is_standardized() ? Indices() : possible_features(part);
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
         !penalty.has_bounds;
}

}  // namespace ridgeline::detail
