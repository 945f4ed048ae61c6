#pragma once

#include <ridgeline/solvers/each_output.hpp>
#include <ridgeline/streaming/chunk_pool.hpp>
#include <ridgeline/streaming/fit_summary.hpp>

namespace ridgeline::detail {

/// The squared loss by passes over the rows. The objective that it reports is `factor` times the mean form.
template <OnDemand = {}>
Solution solve_pooled_squares(const RowSupply& supply, const Census<>& census, bool fit_intercept,
                              const PenaltyWeights& penalty, const Auto& settings, const FitOptions& options,
                              double factor) {
  const Index p = census.widths.features;
  return solve_each_output(p, census.widths.outputs, options.start, [&](Index k, Matrix start) {
    const Moments y = Moments::read(census.moments, p + k);
    const double anchor = fit_intercept ? y.mean.hi : 0.0;
    const double spread = fit_intercept ? y.deviation : std::hypot(y.deviation, y.mean.hi);
    const TargetUnits units{anchor, reciprocal_power_of_two(spread)};
    const auto bind = [&](Chunk& chunk) -> std::unique_ptr<RowLoss> {
      Vector targets = to_vector(column(chunk.targets, k));
      add_constant(targets, -anchor);
      return std::make_unique<BoundLoss<SquaredLoss>>(SquaredLoss{}, chunk.design->weights(),
                                                      product(units.unit, targets));
    };
    const Matrix no_features = zeros(2, 1);
    const auto few = make_design(no_features, {}, fit_intercept);
    const BoundLoss loss(SquaredLoss{}, few.weights(), product(spread * units.unit, as_column({-1, 1})));
    const auto in_user_units = [&](double objective) { return objective / units.unit / units.unit * factor; };
    if (start.size() > 0) units.from_user(start);
    Solution solution =
        ChunkPool(supply, census, fit_intercept, census.total_weight(), bind)
            .solve(few, loss, units.scaled(penalty), settings, std::move(start), [&](const Progress& at) {
              return options.on_iteration(
                  {.iteration = at.iteration, .objective = in_user_units(at.objective), .optimality = at.optimality});
            });
    units.to_user(solution.parameters);
    solution.report.objective = in_user_units(solution.report.objective);
    return solution;
  });
}

/// Reads the rows once. It sums them up as it goes if that is a `must`, or cheaper than further passes, and returns
/// nothing if it did not.
template <OnDemand = {}>
std::optional<Summary<>> survey_regression(const RowSupply& supply, Census<>& census, bool must) {
  Summary<> summary;
  bool sums_up = true;
  supply.feed([&](Chunk& chunk) {
    census.add(chunk);
    if (!chunk.design) return;
    sums_up = sums_up && (must || summary_is_cheap(*chunk.design));
    if (sums_up) summary.add(chunk);
  });
  census.share(supply.team);
  if (sum_of(supply.team.gather(sums_up ? 0 : 1)) > 0) return std::nullopt;
  const Index p = census.widths.features;
  const auto by_summaries = [&](Matrix& total, Matrix& part) {
    Summary<> both(total, p);
    both.merge({part, p});
    total = both.packed();
  };
  return Summary<>(supply.team.combine(summary.packed(), by_summaries), p);
}

/// Least squares, ridge, the lasso, the elastic net, or a path.
template <class Scalar, int Outputs, class Settings>
auto fit_pooled_regression(const Settings& settings, const RowSupply& supply, const FitOptions& options) {
  constexpr bool has_lambda = requires { settings.lambda; };
  constexpr bool is_ridge = !requires { settings.penalty_factors; };
  ElasticNetPenalty penalty{.l1_ratio = is_ridge ? 0.0 : 1.0};
  if constexpr (has_lambda) penalty.lambda = settings.lambda;
  if constexpr (requires { settings.l1_ratio; }) penalty.l1_ratio = settings.l1_ratio;
  penalty_weights(penalty, 1);  // checks them before the long read
  if constexpr (!is_ridge) penalty.penalty_factors = settings.penalty_factors;

  Census census;
  const auto summary = survey_regression(supply, census, penalty.lambda == 0);
  if constexpr (has_lambda) {
    if (!summary) {
      const double total = census.total_weight();
      if (is_ridge) penalty.lambda /= total;
      Solution solution =
          solve_pooled_squares(supply, census, settings.fit_intercept, penalty_weights(penalty, census.widths.features),
                               settings.optimizer, options, is_ridge ? 2 * total : 1.0);
      warn_if_unfinished(solution.report, options.warn);
      return make_regressor<LinearRegressor<Scalar, Outputs>>(std::move(solution));
    }
  }
  return fit_summary<Scalar, Outputs>(settings, *summary, options);
}

}  // namespace ridgeline::detail
