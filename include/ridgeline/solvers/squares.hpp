#pragma once

#include <algorithm>
#include <ridgeline/solvers/sparse_dual.hpp>
#include <ridgeline/solvers/squares_dual.hpp>
#include <ridgeline/solvers/squares_primal.hpp>

namespace ridgeline::detail {

/// `Auto` for least squares (`lambda = 0`) and ridge.
/// The objective that it reports is `unit` times ridge's.
template <bool sparse>
Solution solve_squares(Design& design, const Matrix& Y, double lambda, const Auto& settings, const FitOptions& options,
                       double unit = 1) {
  if constexpr (sparse) {
    const double total = design.total_weight();
    if (Y.cols() == 1 && !design.is_standardized() && !factors_squares(design, design.features())) {
      auto found = try_dual<DualLoss::squared>(design, gather(Y, design.kept_rows()), lambda / total, settings, options,
                                               2 * total * unit);
      if (found) return std::move(*found);
    }
  }
  const SquaresProblem problem(design, Y, lambda);
  const Matrix start = checked_start(options.start, design.features(), Y.cols());
  Tracker tracker(settings, options.on_iteration, unit);
  Report& report = tracker.report();
  const Index intercepts = design.has_intercept() ? 1 : 0;
  const Curvature curvature(to_matrix(design.weights(), design.rows()));
  const Hessian hessian(design, curvature, problem.l2(), design.all_features());
  const bool factor = factors_squares(design, hessian.live_columns());
  SquaresEstimate estimate = problem.null_estimate();

  if (factor && hessian.live_columns() > design.rows() &&
      solve_squares_dual(problem, hessian.rounding_eigenvalue(), estimate, tracker)) {
    report.solver = "dual Cholesky";
    if (lambda == 0) report.rank = design.rows() - intercepts;
  } else if (const auto inverse = factor ? hessian.inverse() : std::nullopt) {
    refine_squares(problem, *inverse, estimate, tracker);
    report.solver = inverse->used_qr() ? "QR with refinement" : "Cholesky with refinement";
    if (lambda == 0) report.rank = inverse->rank() - intercepts;
  } else if constexpr (sparse) {  // dense data always has a factorization
    const NewtonSystem system(CurvedRows(design, curvature), problem.l2(), false);
    if (start.size() > 0) estimate.high = problem.from_user(start);
    iterate_squares(problem, system, estimate, tracker);
    report.solver = "conjugate gradients";
    if (lambda == 0 && report.status == Status::converged) take_least_norm(problem, system, estimate, report);
  }
  return {problem.to_user(estimate), std::move(report)};
}

}  // namespace ridgeline::detail
