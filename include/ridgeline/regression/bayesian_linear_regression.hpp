#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/regression/ridge.hpp>

namespace ridgeline {

struct BayesianLinearRegression;

namespace detail {

/// `ridge` is the problem of `Ridge` with a lambda of 1.
BayesianFit fit_bayesian_linear(const BayesianLinearRegression& settings, const Problem& ridge,
                                const FitOptions& options);

}  // namespace detail

/// Linear regression with the prior w ~ N(0, I / lambda), a flat one on the intercept, and noise whose variance is
/// `noise / s_i`. The posterior mean is `Ridge`'s with the penalty `lambda * noise`.
///
///     auto model = ridgeline::BayesianLinearRegression{}.fit(X, y);
///     auto [mean, variance] = model.predict_marginal(X_new, ridgeline::Noise::included);
struct BayesianLinearRegression {
  [[no_unique_address]] detail::ByName by_name{};
  /// Each of `lambda` and `noise` that is left out maximizes the evidence. The prior is then on the coefficients of the
  /// standardized columns, if the evidence clearly favours that.
  FromData<double> lambda = detail::left_out(1.0);
  Bounds lambda_bounds{};
  FromData<double> noise = detail::left_out(1.0);
  Bounds noise_bounds{};
  bool fit_intercept = true;
  /// Whether to maximize the evidence over `lambda` and `noise` even where they are given.
  bool tune = false;

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("lambda_bounds", self.lambda_bounds)("noise", self.noise);
    list("noise_bounds", self.noise_bounds)("fit_intercept", self.fit_intercept)("tune", self.tune);
  }

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] BayesianRegressor<detail::ScalarOf<Data>> fit(const Data& X, const Y& y,
                                                              const FitOptions& options = {}) const {
    using namespace detail;
    check_positive("lambda", lambda);
    check_positive("noise", noise);
    check_bounds("lambda", lambda_bounds, tune || !lambda.is_given);
    check_bounds("noise", noise_bounds, tune || !noise.is_given);
    check_not_empty(X.rows(), X.cols());
    check_memory("the posterior's covariance", X.cols() + 1, X.cols() + 1, 4);
    const Fit fit(Access::statement(Ridge{.lambda = 1, .fit_intercept = fit_intercept}), X, y, options);
    BayesianFit found = fit_bayesian_linear(*this, fit.problem, options);
    BayesianRegressor<ScalarOf<Data>> model(std::move(found.posterior), found.lambda, found.noise,
                                            std::move(found.report));
    return Access::with_origin(std::move(model), squared_origin(fit.statement().input));
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/bayesian_linear_regression.ipp>
#endif
