#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/posterior/linear_evidence.hpp>
#include <ridgeline/regression/bayesian_linear_regression.hpp>

namespace ridgeline::detail {

struct LinearPrior {
  LinearEvidence::Tuned tuned;
  bool is_per_deviation = false;
  std::vector<UsedSetting> settings{};
};

inline LinearPrior choose_prior(const BayesianLinearRegression& settings, const Problem& ridge,
                                const IterationCallback& on_iteration) {
  const auto is_free = [&](FromData<double> setting, Bounds bounds) {
    return !bounds.is_fixed() && (settings.tune || !setting.is_given);
  };
  const bool tunes_lambda = is_free(settings.lambda, settings.lambda_bounds);
  const bool tunes_noise = is_free(settings.noise, settings.noise_bounds);
  LinearPrior prior{{settings.lambda, settings.noise}};
  if (!tunes_lambda && !tunes_noise) return prior;
  if (!settings.noise.is_given && tunes_noise && ridge.rows->rows() == 1)
    reject("one row cannot show the noise: give ", at_setting("noise"));
  const Latch latch(on_iteration);
  const auto tune = [&](bool per_deviation) {
    const LinearEvidence evidence(CentredGram(ridge, per_deviation),
                                  tunes_lambda ? settings.lambda_bounds : Bounds(settings.lambda, settings.lambda),
                                  tunes_noise ? settings.noise_bounds : Bounds(settings.noise, settings.noise));
    return evidence.tune(settings.lambda, settings.noise, latch.callback());
  };
  prior.tuned = tune(false);
  const auto [least, most] = ridge.rows->range_of_squares();
  if (!settings.lambda.is_given && tunes_lambda && most > 4 * least && prior.tuned.status != Status::cancelled) {
    constexpr double clear = 6;  // twice the logarithm of a Bayes factor of 20
    const LinearEvidence::Tuned other = tune(true);
    prior.is_per_deviation = other.cost + clear < prior.tuned.cost;
    if (prior.is_per_deviation) prior.tuned = other;
    if (other.status == Status::cancelled) prior.tuned.status = other.status;
  }
  const char* source = prior.is_per_deviation ? "by the evidence, for standardized columns" : "by the evidence";
  if (tunes_lambda) prior.settings.push_back({.name = "lambda", .values = {prior.tuned.lambda}, .source = source});
  if (tunes_noise)
    prior.settings.push_back({.name = "noise", .values = {prior.tuned.noise}, .source = "by the evidence"});
  return prior;
}

RIDGELINE_INLINE BayesianFit fit_bayesian_linear(const BayesianLinearRegression& settings, const Problem& ridge,
                                                 const FitOptions& options) {
  check_one_output(*ridge.targets, "BayesianLinearRegression has");
  Design& design = ridge.design();
  design.standardize(Vector::Zero(design.features()));
  LinearPrior prior = choose_prior(settings, ridge, options.on_iteration);
  const bool is_tuned = !prior.settings.empty();
  const double lambda = prior.tuned.lambda;
  const double noise = prior.tuned.noise;
  Problem problem = ridge.with_penalty_times(lambda * noise);
  Vector precisions = Vector::Constant(design.features(), lambda);
  for (const Index j : prior.is_per_deviation ? positive_entries(design.spread()) : Indices()) {
    precisions[j] *= design.spread()[j] * design.spread()[j];
    problem.penalty.l2[j] *= design.spread()[j] * design.spread()[j];
  }
  Solution mode = solve(problem, Auto{}, checked_start(options.start, design.features(), 1),
                        is_tuned ? IterationCallback() : options.on_iteration);
  if (is_tuned) mode.report.solver = "search on the evidence";
  if (prior.tuned.status != Status::converged) mode.report.status = prior.tuned.status;
  mode.report.settings = std::move(prior.settings);

  const Vector h = design.total_weight() / noise * design.weights();
  double log_determinant = 0;
  Matrix root = posterior_root(design, h, precisions, log_determinant);
  constexpr double turn = 2 * std::numbers::pi;
  double cost = mode.report.objective / noise - precisions.array().log().sum() - 2 * log_determinant -
                (settings.fit_intercept ? std::log(turn) : 0.0);
  for (Index i = 0; i < h.size(); ++i) cost += std::log(turn / h[i]);
  mode.report.objective = cost / 2;
  warn_if_unfinished(mode.report, options.warn);
  return {{flat(mode.parameters), std::move(root)}, lambda, noise, std::move(mode.report)};
}

}  // namespace ridgeline::detail
