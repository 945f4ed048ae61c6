#pragma once

#include <algorithm>
#include <ridgeline/solvers/solve.hpp>

namespace ridgeline::detail {

/// Fits `outputs` independent problems with `solve(k, start)`, and joins them. The objectives add up, and
/// the first status that falls short stands for all.
inline Solution solve_each_output(Index features, Index outputs, const Start& start,
                                  FunctionRef<Solution(Index, const Matrix&)> solve) {
  const Matrix starts = checked_start(start, features, outputs);
  Solution all{zeros(features + 1, outputs), {}};
  Report& report = all.report;
  for (Index k = 0; k < outputs && report.status != Status::cancelled; ++k) {
    Matrix own_start;
    if (starts.size() > 0) own_start = to_matrix(column(starts, k), features + 1);
    const Solution one = solve(k, own_start);
    assign(column(all.parameters, k), one.parameters);
    if (k == 0) {
      report = one.report;
      continue;
    }
    const bool fine = report.status == Status::converged || report.status == Status::completed;
    if (fine || one.report.status == Status::cancelled) report.status = one.report.status;
    report.iterations = std::max(report.iterations, one.report.iterations);
    report.objective += one.report.objective;
    report.optimality = std::max(report.optimality, one.report.optimality);
    report.jitter = std::max(report.jitter, one.report.jitter);
  }
  return all;
}

/// `outputs` independent problems, with the losses `loss_of(k)`, by a named optimizer.
template <Optimizer Method, class LossOf>
Solution solve_each_named(Design& design, Index outputs, const LossOf& loss_of, const PenaltyWeights& penalty,
                          const Method& optimizer, const FitOptions& options, double unit = 1) {
  std::vector<Solution> solutions;
  solve_each_output(design.features(), outputs, options.start, [&](Index k, const Matrix& start) {
    return solutions.emplace_back(
        solve_named(design, loss_of(k), penalty, optimizer, start, options.on_iteration, unit));
  });
  // Checking changes the design's coordinates, so it comes after every output's run.
  return solve_each_output(design.features(), outputs, {}, [&](Index k, const Matrix&) {
    verify(design, loss_of(k), penalty, solutions[k], unit);
    return solutions[k];
  });
}

/// The squared loss on each column of `Y`.
template <Optimizer Method>
Solution solve_squares_named(Design& design, const Matrix& Y, const PenaltyWeights& penalty, const Method& optimizer,
                             const FitOptions& options, double unit = 1) {
  const auto loss_of = [&](Index k) {
    return BoundLoss(SquaredLoss{}, design.weights(), gather(column(Y, k), design.kept_rows()));
  };
  return solve_each_named(design, Y.cols(), loss_of, penalty, optimizer, options, unit);
}

}  // namespace ridgeline::detail
