#pragma once

#include <ridgeline/engine/path.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/models/model_path.hpp>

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

/// What a source of rows is given in place of a statement, to fit a whole path.
template <class Stated>
struct PathStatement {
  Stated statement;
  Grid grid;

  [[nodiscard]] PathStatement given(InputForm form) const { return {statement.given(std::move(form)), grid}; }
  [[nodiscard]] std::vector<double> lambdas(const Problem& problem) const {
    return lambdas_of(grid, problem, Stated::is_auto);
  }
};

/// The path of `statement` over the grid in `settings`.
template <class Stated, class Settings>
PathStatement<Stated> path_of(const Stated& statement, const Settings& settings) {
  check_grid(settings);
  return {at_lambda_one(statement), {settings.count, settings.min_ratio, settings.lambdas}};
}

/// The models along the path of `problem`. `finish` may change each solution first.
template <class Scalar, int Outputs, class Stated, class Label>
auto follow_path(const PathStatement<Stated>& path, const Problem& problem, const std::vector<Label>& classes,
                 const FitOptions& options, FunctionRef<void(Solution&)> finish) {
  check_no_start(options, "a path");
  const std::vector<double> lambdas = path.lambdas(problem);
  const auto model_of = [&](Solution solution) {
    finish(solution);
    return make_model<Scalar, Outputs>(path.statement, classes, std::move(solution), options.warn);
  };
  return Access::make<ModelPath<decltype(model_of({}))>>([&](auto add) {
    follow_path(problem, lambdas, erased(path.statement.optimizer), options.on_iteration,
                [&](Index l, Solution solution) { add(lambdas[l], model_of(std::move(solution))); });
  });
}

/// The same from a user's data.
template <int Outputs, class Stated, DesignMatrix Data, class Y>
auto fit_path_to(const PathStatement<Stated>& path, const Data& X, const Y& y, const FitOptions& options) {
  const Fit fit(path.statement, X, y, options, estimate_scale_for_path);
  if (Outputs == 1 && !Stated::classifies && fit.problem.outputs() > 1)
    check_one_output(*fit.problem.targets, "a path needs");
  return follow_path<ScalarOf<Data>, Outputs>(PathStatement<Stated>{fit.statement(), path.grid}, fit.problem,
                                              fit.classes(), options, [](Solution&) {});
}

}  // namespace ridgeline::detail
