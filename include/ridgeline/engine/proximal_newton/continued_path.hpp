#pragma once

#include <ridgeline/engine/proximal_newton/proximal_newton.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// The fit at one penalty of a path, for the user's features and the coded target.
struct PathStep {
  Monitor monitor;
  Matrix parameters;
};

/// One `ProximalNewton` solver that goes through falling multiples of a penalty.
class ContinuedPath {
 public:
  /// The rows must be standardized. They, the loss and the `lambdas` must outlive this object. Each fit gets a copy of
  /// the `fresh` monitor. `start` is empty, or parameters like those of a step.
  ContinuedPath(StandardizedMatrix& rows, const RowLoss& loss, PenaltyFactory penalty, std::span<const double> lambdas,
                Monitor fresh, const Matrix& start)
      : penalty_(std::move(penalty)),
        lambdas_(lambdas),
        fresh_(std::move(fresh)),
        run_({rows, {&loss, 1}, penalty_.weights()}) {
    run_.objective.set_penalty(penalty_.weights().times(lambdas[0]));
    solver_.emplace(run_.objective, run_.null, penalty_,
                    start.size() > 0 ? Vector(flat(rows.from_user(start))) : Vector());
    if (start.size() == 0 && !run_.objective.free_features().empty()) solver_->move_to_unpenalized_fit();
  }
  ContinuedPath(const ContinuedPath&) = delete;
  ContinuedPath& operator=(const ContinuedPath&) = delete;

  PathStep next() {
    const PenaltyWeights penalty = penalty_.weights().times(lambdas_[done_]);
    solver_->set_penalty(penalty);
    extrapolate();
    ++done_;
    PathStep step{fresh_, {}};
    const auto go_on = [&](const Vector& restart) {
      if (restart.size() > 0) solver_.emplace(run_.objective, run_.null, penalty_, restart);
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
    const Objective& objective = run_.objective;
    if (!objective.matrix().is_sparse() || !objective.loss().properties().is_quadratic) return;
    if (!penalty_.is_elastic_net() || !objective.box().empty()) return;
    const Vector& last = solver_->point().x;
    const Vector before = std::exchange(before_, last);
    if (done_ < 2) return;
    const double share = (lambdas_[done_] - lambdas_[done_ - 1]) / (lambdas_[done_ - 1] - lambdas_[done_ - 2]);
    if (!(share > 0 && share < 2) || (last.array() != 0).count() < sparse_gram_size) return;
    Vector x = last + share * (last - before);
    x = (x.array() * last.array() > 0 || objective.l1().array() == 0).select(x, 0.0);
    Matrix scores = objective.scores_of(objective.matrix().all_features(), x);
    solver_->move_to(std::move(x), std::move(scores));
  }

  PenaltyFactory penalty_;
  std::span<const double> lambdas_;
  Monitor fresh_;
  PrimalRun run_;
  std::optional<ProximalNewton> solver_;
  std::size_t done_ = 0;
  Vector before_;  // the solution before the last
};

}  // namespace ridgeline::detail
