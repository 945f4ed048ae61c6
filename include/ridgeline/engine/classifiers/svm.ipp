#pragma once

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/svm.hpp>
#include <ridgeline/general/algorithms_for.hpp>
#include <ridgeline/losses/hinge_loss.hpp>

namespace ridgeline::detail {

/// The least |w| that gives every row a margin of 1; or, if there is none, a minimizer of the mean loss. `problem` has
/// one part, and no penalty.
///
/// The dual variables of the hard margin sum to |w|^2. So any separating w gives a lambda at which none of the soft
/// margin's reaches its bound, and there the two have the same solution. Each round solves that problem, which improves
/// the bound.
inline Solution solve_hard_margin(Problem problem, const Auto& settings, const Matrix& start,
                                  const IterationCallback& on_iteration) {
  constexpr int most_rounds = 20;  // each divides the bound on |w|^2 by 4 at least
  Solution solution = detail::solve(problem, settings, start, on_iteration);
  problem.loss = erased_loss(HingeLoss{});
  problem.algorithms = algorithms_for<HingeLoss, PenaltyKind::even_l2>();
  const Vector signs = problem.row_loss().targets();
  const double lightest = problem.design().weights().minCoeff();
  double bound = infinity;
  for (int round = 0; round < most_rounds && solution.report.status != Status::cancelled; ++round) {
    const double least_margin = signs.cwiseProduct(problem.scores_at(solution.parameters).col(0)).minCoeff();
    if (!(least_margin > 0.5)) {
      if (solution.report.status == Status::converged)
        solution.report.status = round == 0 ? Status::inseparable : Status::stalled;
      break;
    }
    solution.parameters *= 1 / least_margin;
    solution.report.objective = 0;
    const double last = std::exchange(bound, solution.parameters.col(0).head(problem.rows->features()).squaredNorm());
    if (bound > last / 4) break;
    const int iterations = solution.report.iterations;
    problem.penalty = penalty_weights(ElasticNetPenalty{.lambda = lightest / (2 * bound)}, problem.rows->features());
    solution = detail::solve(problem, settings, solution.parameters, on_iteration);
    solution.report.iterations += iterations;
  }
  return solution;
}

/// The user's rows with a positive dual variable in part `k`; or, if those are unknown, with a margin under 1.
inline Indices support_rows(const Problem& problem, const Solution& solution, Index k) {
  const Design& design = problem.design();
  Vector duals = solution.duals[k].cwiseAbs();
  // A large intercept rounds the margins, and with them the dual variables of the rows on the margin.
  const double rounding = 64 * epsilon * std::abs(solution.parameters(design.features(), k));
  if (duals.size() == 0 || rounding > 1e-12) {
    const RowLoss loss = problem.row_loss(k);
    const Vector& signs = loss.targets();
    const Matrix scores = problem.scores_at(solution.parameters.col(k));
    if (duals.size() == 0) duals.setZero(signs.size());
    for (Index i = 0; i < duals.size(); ++i)
      duals[i] = std::max(duals[i], 1 + rounding - signs[i] * (scores(i) + loss.offset(i)));
  }
  Indices rows = positive_entries(duals);
  for (Index& i : rows) i = design.kept_rows()[i];
  return rows;
}

RIDGELINE_INLINE SvmSolution solve_svm(const Problem& problem, double lambda, const Vector& penalty_factors,
                                       const AnyOptimizer& optimizer, const FitOptions& options) {
  const Matrix start = checked_start(options.start, problem.features(), problem.outputs());
  SvmSolution found;
  if (lambda > 0) {
    found.solution = solve(problem, optimizer, start, options.on_iteration);
  } else {
    if (!optimizer.is_auto()) reject("lambda = 0 asks for the hard margin, which needs Auto");
    check_no_offset(options.offset, "the hard margin, at lambda = 0,");
    if (penalty_factors.size() > 0) reject("the hard margin, at lambda = 0, takes no penalty_factors");
    const Latch latch(options.on_iteration);
    found.solution = solve_separately(problem.outputs(), start, latch, [&](Index k, const Matrix& from) {
      return solve_hard_margin(problem.part(k), optimizer.settings, from, latch.callback());
    });
  }
  for (Index k = 0; k < problem.outputs(); ++k) found.support.push_back(support_rows(problem, found.solution, k));
  return found;
}

}  // namespace ridgeline::detail
