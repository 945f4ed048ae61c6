#pragma once

#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/regression/fit_regressor.hpp>
#include <ridgeline/solvers/linear_evidence.hpp>
#include <ridgeline/solvers/posterior.hpp>
#include <ridgeline/solvers/squares.hpp>

namespace ridgeline {

/// Linear regression with the prior w ~ N(0, I / lambda), a flat one on the intercept, and noise of variance `noise /
/// s_i`. The posterior mean is `Ridge`'s with the penalty `lambda * noise`.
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
    const ThreadLimit threads(options.threads);
    check_positive("lambda", lambda);
    check_positive("noise", noise);
    check_bounds("lambda", lambda_bounds, tune);
    check_bounds("noise", noise_bounds, tune);
    check_not_empty(X.rows(), X.cols());
    check_memory("the posterior's covariance", X.cols() + 1, X.cols() + 1, 4);
    const Matrix targets = checked_targets(y, X.rows());
    if (targets.cols() != 1) reject("BayesianLinearRegression has one output, but y has ", targets.cols(), " columns");
    auto design = make_design(X, options.weights, fit_intercept);
    design.standardize(zeros(X.cols()));
    double precision = lambda;
    double variance = noise;
    Status tuning = Status::converged;
    if (tune) {
      const auto range = [](double value, Bounds bounds) { return bounds.is_fixed() ? Bounds(value, value) : bounds; };
      tuning = LinearEvidence<>({design, gather(targets, design.kept_rows())}, range(lambda, lambda_bounds),
                                range(noise, noise_bounds))
                   .tune(precision, variance, options.on_iteration);
    }
    Solution mode = solve_squares<Sparse<Data>>(design, targets, precision * variance, {},
                                                tune ? FitOptions{.start = options.start} : options);
    if (tune) mode.report.solver = "search on the evidence";
    if (tuning != Status::converged) mode.report.status = tuning;
    const Vector h = product(design.total_weight() / variance, design.weights());
    PosteriorRoot spread = posterior_root(design, h, precision);
    constexpr double turn = 2 * std::numbers::pi;
    double cost = mode.report.objective / variance - static_cast<double>(X.cols()) * std::log(precision) -
                  2 * spread.log_determinant - (fit_intercept ? std::log(turn) : 0.0);
    for (Index i = 0; i < h.size(); ++i) cost += std::log(turn / h[i]);
    mode.report.objective = cost / 2;
    warn_if_unfinished(mode.report, options.warn);
    return {{to_vector(mode.parameters), std::move(spread.root)}, precision, variance, std::move(mode.report)};
  }
};

}  // namespace ridgeline
