#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/models/regression_path.hpp>

// From a statement at lambda = 1 to the models along its path.

namespace ridgeline::detail {

/// For settings that give their penalties as `count` and `min_ratio`, or as `lambdas`.
template <class Settings>
void check_grid(const Settings& settings) {
  check_at_least("count", settings.count, 1);
  check_positive("min_ratio", settings.min_ratio);
  check_fraction("min_ratio", settings.min_ratio);
  const std::vector<double>& lambdas = settings.lambdas;
  if (lambdas.empty()) return;
  for (const double lambda : lambdas) check_nonnegative("each of lambdas", lambda);
  if (!std::is_sorted(lambdas.rbegin(), lambdas.rend())) reject("lambdas must fall");
  const Settings defaults{};
  if (settings.count != defaults.count || settings.min_ratio != defaults.min_ratio)
    reject("lambdas takes the place of count and min_ratio: give one or the other");
}

/// Whether those three are all at their defaults.
template <class Settings>
bool has_default_grid(const Settings& settings) {
  const Settings defaults{};
  return settings.lambdas.empty() && settings.count == defaults.count && settings.min_ratio == defaults.min_ratio;
}

/// The penalties of a path: `lambdas`, or else `count` values from the largest useful one to `min_ratio` times that.
struct Grid {
  int count;
  double min_ratio;
  std::vector<double> lambdas;
};

/// `count` values from `first` to `ratio` times that, evenly spaced in the logarithm.
inline std::vector<double> geometric_grid(double first, double ratio, int count) {
  std::vector<double> grid(count, first);
  for (int i = 1; i < count; ++i) grid[i] *= std::pow(ratio, static_cast<double>(i) / (count - 1));
  return grid;
}

/// What a source of rows is given in place of a statement, to fit a whole path.
template <class Stated>
struct PathStatement {
  Stated statement;
  Grid grid;
};

/// The penalties that `grid` stands for on this problem.
template <class Stated>
std::vector<double> lambdas_of(const Grid& grid, const Problem& problem) {
  if (!grid.lambdas.empty()) return grid.lambdas;
  // Finding the first one standardizes the rows, which a named optimizer must get as they are.
  const double largest = AnySolvers::largest_lambda(Stated::is_auto ? problem : problem.with_own_rows());
  return geometric_grid(largest, grid.min_ratio, grid.count);
}

/// The regression models along the path of `problem`. `finish` may change each solution first.
template <class Scalar, class Solvers, class Stated>
RegressionPath<Scalar> regression_path(const PathStatement<Stated>& path, const Problem& problem,
                                       const FitOptions& options, FunctionRef<void(Solution&)> finish) {
  check_one_output(*problem.targets, "a path needs");
  check_no_start(options, "a path");
  const std::vector<double> lambdas = lambdas_of<Stated>(path.grid, problem);
  return Access::make<RegressionPath<Scalar>>([&](auto add) {
    Solvers::follow_path(
        problem, lambdas, erased(path.statement.optimizer), options.on_iteration, [&](Index l, Solution solution) {
          finish(solution);
          add(lambdas[l],
              make_model<Scalar, 1>(path.statement, std::vector<double>(), std::move(solution), options.warn));
        });
  });
}

}  // namespace ridgeline::detail
