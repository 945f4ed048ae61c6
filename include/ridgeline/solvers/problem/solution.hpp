#pragma once

#include <ridgeline/core/checks.hpp>
#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/core/function_ref.hpp>

namespace ridgeline::detail {

/// What `solve` returns.
struct Solution {
  Matrix parameters;  ///< the coefficients, with a column an output, and the intercepts in the last row
  Report report;
  double null_value = 0;        ///< the objective with all coefficients zero
  std::vector<Vector> duals{};  ///< for each part, its rows' dual variables; empty unless the method has them
  Indices separating{};         ///< if the status is `separable`, the features whose coefficients run off
  double wild_loss = 0;  ///< the part of the objective that wild targets add, and that no tolerance is relative to
};

/// A warm start as parameters in the user's coordinates, checked; empty if there is none.
inline Matrix checked_start(const Start& start, Index features, Index outputs) {
  if (start.empty()) return {};
  if (start.coef().rows() != features || start.coef().cols() != outputs || start.intercept().size() != outputs) {
    reject("start has ", start.coef().rows(), " x ", start.coef().cols(), " coefficients and ",
           start.intercept().size(), " intercepts, but this fit needs ", features, " x ", outputs, " and ", outputs);
  }
  Matrix W(features + 1, outputs);
  W.topRows(features) = start.coef();
  W.row(features) = start.intercept();
  check_finite("start", W);
  return W;
}

/// Solves `parts` independent problems with `solve(k, start)`, and joins the solutions. The objectives add up, and the
/// first status that falls short stands for all. After a cancelled part, the rest stay zero.
inline Solution solve_separately(Index parts, const Matrix& start, const Latch& latch,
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

/// Shifts the multiclass intercepts to sum to zero, which changes no probability. Without a penalty, a common shift
/// of a feature's coefficients is free too, so it does the same to them.
inline void centre_classes(Matrix& W, bool is_penalized = true) {
  for (Index j = is_penalized ? W.rows() - 1 : 0; j < W.rows(); ++j) W.row(j).array() -= W.row(j).mean();
}

/// Receives each fit along a path, in order, with the position of its penalty.
using PathVisitor = FunctionRef<void(Index, Solution)>;

/// The mean squared test errors of an L1 path in each fold, and the path on all rows.
struct FoldErrors {
  Matrix errors;   ///< with a row a fold and a column a penalty
  Vector weights;  ///< of each fold's test rows
  Matrix path;     ///< parameters, with a column a penalty; empty if rounding would spoil them
};

}  // namespace ridgeline::detail
