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

  [[nodiscard]] PathStatement given(InputForm form) const { return {statement.given(std::move(form)), grid}; }
};

/// `statement` with the penalty whose multiples make a path.
template <class Stated>
Stated at_lambda_one(Stated statement) {
  static_assert(!std::same_as<decltype(statement.penalty), Constraint>, "a Constraint has no lambda, and so no path");
  if constexpr (HasLambda<decltype(statement.penalty)>) statement.penalty.lambda = 1;
  return statement;
}

/// The penalties that `grid` stands for on this problem. They start where all penalized coefficients are zero. If the
/// penalty never makes them so, they start at 100 times the L1 penalty that would.
template <class Stated, class Solvers>
std::vector<double> lambdas_of(const Grid& grid, const Problem& problem) {
  if (!problem.penalty.box.holds_zero()) reject("a path needs lower <= 0 <= upper for every feature");
  if (!grid.lambdas.empty()) return grid.lambdas;
  // Finding the first one standardizes the rows, which a named optimizer and a user's penalty must get as they are.
  const bool can_share = problem.rows->is_pooled() || (Stated::is_auto && problem.penalty.custom == nullptr);
  Problem probe = can_share ? problem : problem.with_own_rows();
  const bool has_l1 = problem.penalty.l1.sum() > 0;
  double first = has_l1 || problem.penalty.custom != nullptr ? Solvers::largest_lambda(probe) : 0.0;
  if (first == 0 && !has_l1) {
    probe.penalty = {problem.penalty.on_features(), Vector::Zero(problem.rows->features()), nullptr,
                     problem.penalty.box};
    first = Solvers::largest_lambda(probe);
    first = first > 0 ? 100 * first : 1.0;
  }
  return geometric_grid(first, grid.min_ratio, grid.count);
}

/// The models along the path of `problem`. `finish` may change each solution first.
template <class Scalar, int Outputs, class Solvers, class Stated, class Label>
auto follow_path(const PathStatement<Stated>& path, const Problem& problem, const std::vector<Label>& classes,
                 const FitOptions& options, FunctionRef<void(Solution&)> finish) {
  check_no_start(options, "a path");
  const std::vector<double> lambdas = lambdas_of<Stated, Solvers>(path.grid, problem);
  const auto model_of = [&](Solution solution) {
    finish(solution);
    return make_model<Scalar, Outputs>(path.statement, classes, std::move(solution), options.warn);
  };
  return Access::make<ModelPath<decltype(model_of({}))>>([&](auto add) {
    Solvers::follow_path(problem, lambdas, erased(path.statement.optimizer), options.on_iteration,
                         [&](Index l, Solution solution) { add(lambdas[l], model_of(std::move(solution))); });
  });
}

/// The same from a user's data.
template <int Outputs, class Stated, DesignMatrix Data, class Y>
auto fit_path_to(const PathStatement<Stated>& path, const Data& X, const Y& y, const FitOptions& options) {
  const Fit fit(path.statement, X, y, options);
  if (Outputs == 1 && !Stated::classifies && fit.problem.outputs() > 1)
    check_one_output(*fit.problem.targets, "a path needs");
  return follow_path<ScalarOf<Data>, Outputs, typename decltype(fit)::Solvers>(
      path.given(fit.statement().input), fit.problem, fit.classes(), options, [](Solution&) {});
}

}  // namespace ridgeline::detail
