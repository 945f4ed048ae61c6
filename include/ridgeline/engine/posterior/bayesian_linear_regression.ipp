#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/posterior/linear_evidence.hpp>
#include <ridgeline/regression/bayesian_linear_regression.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE BayesianFit fit_bayesian_linear(const BayesianLinearRegression& settings, const Problem& ridge,
                                                 const FitOptions& options) {
  check_one_output(*ridge.targets, "BayesianLinearRegression has");
  Design& design = ridge.design();
  design.standardize(Vector::Zero(design.features()));
  double lambda = settings.lambda;
  double noise = settings.noise;
  Status tuning = Status::converged;
  if (settings.tune) {
    const auto range = [](double value, Bounds bounds) { return bounds.is_fixed() ? Bounds(value, value) : bounds; };
    const LinearEvidence evidence(CentredGram(ridge), range(lambda, settings.lambda_bounds),
                                  range(noise, settings.noise_bounds));
    tuning = evidence.tune(lambda, noise, options.on_iteration);
  }
  Solution mode =
      solve(ridge.with_penalty_times(lambda * noise), Auto{}, checked_start(options.start, design.features(), 1),
            settings.tune ? IterationCallback() : options.on_iteration);
  if (settings.tune) mode.report.solver = "search on the evidence";
  if (tuning != Status::converged) mode.report.status = tuning;
  const Vector h = design.total_weight() / noise * design.weights();
  double log_determinant = 0;
  Matrix root = posterior_root(design, h, lambda, log_determinant);
  constexpr double turn = 2 * std::numbers::pi;
  double cost = mode.report.objective / noise - static_cast<double>(design.features()) * std::log(lambda) -
                2 * log_determinant - (settings.fit_intercept ? std::log(turn) : 0.0);
  for (Index i = 0; i < h.size(); ++i) cost += std::log(turn / h[i]);
  mode.report.objective = cost / 2;
  warn_if_unfinished(mode.report, options.warn);
  return {{flat(mode.parameters), std::move(root)}, lambda, noise, std::move(mode.report)};
}

}  // namespace ridgeline::detail
