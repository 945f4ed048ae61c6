#pragma once

#include <ridgeline/engine/proximal_newton/proximal_newton.hpp>
#include <ridgeline/engine/stopping/primal_run.hpp>

namespace ridgeline::detail {

/// The fit at one penalty of a path, for the user's features and the coded target.
struct PathStep {
  Monitor monitor;
  Matrix parameters;
};

/// One `ProximalNewton` solver that goes through falling multiples of a penalty. It keeps its gradient and its Gram
/// matrix, which halves the time of a path on dense data.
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
    const PenaltyWeights penalty = penalty_.weights().times(lambdas_[done_++]);
    solver_->set_penalty(penalty);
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
  PenaltyFactory penalty_;
  std::span<const double> lambdas_;
  Monitor fresh_;
  PrimalRun run_;
  std::optional<ProximalNewton> solver_;
  std::size_t done_ = 0;
};

}  // namespace ridgeline::detail
