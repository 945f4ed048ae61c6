#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/linear_evidence.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/regression/ridge.hpp>

namespace ridgeline {

/// Linear regression with the prior w ~ N(0, I / lambda), a flat one on the intercept, and noise whose variance is
/// `noise / s_i`. The posterior mean is `Ridge`'s with the penalty `lambda * noise`.
///
///     auto model = ridgeline::BayesianLinearRegression{.tune = true}.fit(X, y);
///     auto [mean, variance] = model.predict_marginal(X_new, ridgeline::Noise::included);
struct BayesianLinearRegression {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1;
  Bounds lambda_bounds{};
  double noise = 1;
  Bounds noise_bounds{};
  bool fit_intercept = true;
  /// Whether to maximize the evidence over `lambda` and `noise`.
  bool tune = false;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] BayesianRegressor<detail::ScalarOf<Data>> fit(const Data& X, const Y& y,
                                                              const FitOptions& options = {}) const {
    using namespace detail;
    check_positive("lambda", lambda);
    check_positive("noise", noise);
    check_bounds("lambda", lambda_bounds, tune);
    check_bounds("noise", noise_bounds, tune);
    check_not_empty(X.rows(), X.cols());
    check_memory("the posterior's covariance", X.cols() + 1, X.cols() + 1, 4);
    const Fit fit(Access::statement(Ridge{.lambda = 1, .fit_intercept = fit_intercept}), X, y, options);
    check_one_output(*fit.problem.targets, "BayesianLinearRegression has");
    Design& design = fit.problem.design();
    design.standardize(Vector::Zero(X.cols()));
    double precision = lambda;
    double variance = noise;
    Status tuning = Status::converged;
    if (tune) {
      const auto range = [](double value, Bounds bounds) { return bounds.is_fixed() ? Bounds(value, value) : bounds; };
      tuning = detail::tune_evidence(fit.problem, range(lambda, lambda_bounds), range(noise, noise_bounds), precision,
                                     variance, options.on_iteration);
    }
    Solution mode = detail::solve(fit.problem.with_penalty_times(precision * variance), Auto{}, fit.start(),
                                  tune ? IterationCallback() : options.on_iteration);
    if (tune) mode.report.solver = "search on the evidence";
    if (tuning != Status::converged) mode.report.status = tuning;
    const Vector h = design.total_weight() / variance * design.weights();
    double log_determinant = 0;
    Matrix root = detail::posterior_root(design, h, precision, log_determinant);
    constexpr double turn = 2 * std::numbers::pi;
    double cost = mode.report.objective / variance - static_cast<double>(X.cols()) * std::log(precision) -
                  2 * log_determinant - (fit_intercept ? std::log(turn) : 0.0);
    for (Index i = 0; i < h.size(); ++i) cost += std::log(turn / h[i]);
    mode.report.objective = cost / 2;
    warn_if_unfinished(mode.report, options.warn);
    BayesianRegressor<ScalarOf<Data>> model({flat(mode.parameters), std::move(root)}, precision, variance,
                                            std::move(mode.report));
    return Access::with_origin(std::move(model), squared_origin(fit.statement().input));
  }
};

}  // namespace ridgeline
