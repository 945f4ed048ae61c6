#pragma once

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/general/statement.hpp>
#include <ridgeline/losses/hinge_loss.hpp>

namespace ridgeline::detail {

/// The least |w| that gives every row a margin of 1; or, if there is none, a minimizer of the mean loss. `problem` has
/// one part, the hinge loss or its square, and no penalty.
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

}  // namespace ridgeline::detail
