#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>
#include <ridgeline/engine/selection/measured_grid.hpp>
#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

/// A row's residual under the fit to the others is its own over 1 - its leverage. The spectrum gives those for most
/// penalties. For the rest, tall data gets a factorization, and a row with a leverage near 1 gets a fit without it.
/// `reweighted` gives `problem` with other sample weights in place of `weights`.
inline ErrorCurve leave_one_out(const Problem& problem, FunctionRef<Problem(const Vector&)> reweighted,
                                const std::vector<double>& candidates, Vector weights, const Warn& warn) {
  const Design& design = problem.design();
  if (design.rows() < 2) reject("leave-one-out needs at least two rows with weight");
  if (!spectrum_is_affordable(size_of(design))) {
    reject("leave-one-out needs at most ", largest_spectrum, " rows or columns, but X is ", weights.size(), " x ",
           design.features(), ": give folds");
  }
  const Vector s = design.total_weight() * design.weights();
  std::vector<Vector> residuals = left_out_residuals(problem, candidates);
  Matrix squares(design.rows(), std::ssize(candidates));
  for (Index l = 0; l < squares.cols(); ++l) {
    const auto misses = [&]() -> Vector {
      const Solution fit = solve(reweighted(weights).with_penalty_times(candidates[l]), Auto{}, {}, {});
      warn_if_unfinished(fit.report, warn);
      return *problem.targets - problem.scores_at(fit.parameters);
    };
    if (residuals[l].size() == 0 && l > 0 && Heartbeat::is_refused()) {
      return make_curve({candidates.begin(), candidates.begin() + l}, squares.leftCols(l), s);
    }
    if (residuals[l].size() == 0) {
      residuals[l] = misses();
      Vector leverage = Vector::Ones(design.rows());
      if (design.rows() > design.features())
        leverage = leverages(design, s,
                             inverse_hessian_root(design, s, Vector::Constant(design.features(), candidates[l]), 1e-7));
      for (Index i = 0; i < design.rows(); ++i) {
        const double weight = std::exchange(weights[design.kept_rows()[i]], 0.0);
        residuals[l][i] = leverage[i] < 1 - 1e-6 ? residuals[l][i] / (1 - leverage[i]) : misses()[i];
        weights[design.kept_rows()[i]] = weight;
      }
    }
    squares.col(l) = residuals[l].cwiseAbs2();
  }
  return make_curve(candidates, squares, s);
}

}  // namespace ridgeline::detail
