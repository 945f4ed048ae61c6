#pragma once

#include <ridgeline/engine/choose_lambda.hpp>
#include <ridgeline/engine/path.hpp>
#include <ridgeline/general/fit_at_chosen_lambda.hpp>

namespace ridgeline::detail {

/// Five, or as many as the rows or their groups allow.
inline int affordable_folds(Index rows, const FitOptions& options) {
  constexpr Index usual = 5;
  const std::set<int> groups(options.groups.begin(), options.groups.end());
  const Index units = groups.empty() ? rows : std::ssize(groups);
  if (units < 2)
    reject("cross-validation cannot choose lambda from one ",
           groups.empty() ? "row: " : "group: ", advising("lambda", "give a lambda"));
  return static_cast<int>(std::min(units, usual));
}

RIDGELINE_INLINE Solution solve_at_chosen_lambda(ErasedStatement at_one, const ErasedMatrix& X, const Matrix& Y,
                                                 const FitOptions& options) {
  // The best lambda does not depend on the optimizer, so `Auto` chooses it.
  const AnyOptimizer optimizer = at_one.optimizer;
  if (!optimizer.is_auto()) at_one.optimizer = erased(Auto{});
  const OpenStatement open{.at_one = at_one, .is_elastic_net = true};
  const Folds folds = affordable_folds(X.rows(), options);
  const auto candidates = [](const Problem& problem) { return lambdas_of({100, 1e-3, {}}, problem, true); };
  const LambdaSearch search{
      .lambdas = candidates, .may_extend = true, .folds = &folds, .one_standard_error = false, .times_loss = 2};
  if (options.offset.size() > 0) check_offset_suits(Y.cols());

  const Latch latch(options.on_iteration);
  FitOptions of_search = options;
  of_search.start = {};
  of_search.on_iteration = optimizer.is_auto() ? latch.callback() : IterationCallback();
  UsedSetting used{.name = "lambda", .source = "by cross-validation"};
  const auto solve_output = [&](Index k, const Matrix& start) {
    const ErasedResponse y{Y.col(k)};
    ChosenLambda chosen = choose_lambda(open, X, y, search, of_search);
    used.values.push_back(chosen.lambda);
    if (optimizer.is_auto()) return std::move(chosen.solution);
    const Problem problem =
        at_one.problem_on(X.design(options.weights, at_one.fit_intercept),
                          targets_with_offset(y.targets, options.offset, at_one.loss->properties()), 0);
    return solve(problem.with_penalty_times(chosen.lambda), optimizer, start, latch.callback());
  };
  Solution solution = solve_separately(Y.cols(), checked_start(options.start, X.cols(), Y.cols()), latch, solve_output);
  solution.report.settings = {std::move(used)};
  return solution;
}

}  // namespace ridgeline::detail
