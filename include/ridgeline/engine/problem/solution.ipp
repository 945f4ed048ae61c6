#pragma once

#include <ridgeline/engine/solution.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix checked_start(const Start& start, Index features, Index outputs) {
  if (start.empty()) return {};
  if (start.coef().rows() != features || start.coef().cols() != outputs || start.intercept().size() != outputs) {
    reject(at_setting("start"), " has ", start.coef().rows(), " x ", start.coef().cols(), " coefficients and ",
           start.intercept().size(), " intercepts, but this fit needs ", features, " x ", outputs, " and ", outputs);
  }
  Matrix W(features + 1, outputs);
  W.topRows(features) = start.coef();
  W.row(features) = start.intercept();
  check_finite("start", W);
  return W;
}

RIDGELINE_INLINE Solution solve_separately(Index parts, const Matrix& start, const Latch& latch,
                                           FunctionRef<Solution(Index, const Matrix&)> solve) {
  if (parts == 1) return solve(0, start);
  const auto start_of = [&](Index k) { return start.size() > 0 ? Matrix(start.col(k)) : Matrix(); };
  Solution all = solve(0, start_of(0));
  Matrix W = large_zeros(all.parameters.rows(), parts);
  W.col(0) = all.parameters.col(0);
  all.duals.resize(parts);
  Report& report = all.report;
  for (Index k = 1; k < parts && report.status != Status::cancelled; ++k) {
    Solution one = latch.run([&] { return solve(k, start_of(k)); });
    W.col(k) = one.parameters.col(0);
    if (!one.duals.empty()) all.duals[k] = std::move(one.duals[0]);
    all.null_value += one.null_value;
    if (all.separating.empty()) all.separating = std::move(one.separating);
    const bool is_fine = report.status == Status::converged || report.status == Status::completed;
    if (is_fine || one.report.status == Status::cancelled) report.status = one.report.status;
    report.iterations = std::max(report.iterations, one.report.iterations);
    report.objective += one.report.objective;
    report.optimality = std::max(report.optimality, one.report.optimality);
  }
  all.parameters = std::move(W);
  return all;
}

RIDGELINE_INLINE void centre_classes(Matrix& W, bool is_penalized) {
  for (Index j = is_penalized ? W.rows() - 1 : 0; j < W.rows(); ++j) W.row(j).array() -= W.row(j).mean();
}

}  // namespace ridgeline::detail
