#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>

namespace ridgeline {
namespace detail {

/// The Gaussian at the `mode` of a problem whose penalty, times the total weight, is the prior's precision.
LinearPosterior laplace_posterior(const Problem& problem, const Matrix& mode);

}  // namespace detail

/// Logistic regression with the prior w ~ N(0, I / lambda), and a flat one on the intercept. The posterior is
/// Laplace's: a Gaussian at the mode, with the curvature there. The report's objective is
///
///     sum_i s_i log(1 + exp(-y_i (w.x_i + b))) + lambda |w|^2 / 2.
///
///     auto model = ridgeline::BayesianLogisticRegression{.lambda = 0.1}.fit(X, labels);
///     model.predict_proba(X_new); model.posterior().covariance();
template <Optimizer Method = Auto>
struct BayesianLogisticRegression {
  [[no_unique_address]] detail::ByName by_name{};
  /// The prior's precision. It is `LogisticRegression`'s lambda times the sum of the weights.
  /// Left out, it is 1, and a column whose range is under 1 is penalized as if it were stretched to 1.
  FromData<double> lambda = detail::left_out(1.0);
  bool fit_intercept = true;
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("fit_intercept", self.fit_intercept)("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] BayesianClassifier<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_positive("lambda", lambda);
    check_memory("the posterior's covariance", X.cols() + 1, X.cols() + 1, 4);
    const L2Statement<LogisticLoss, Method> statement{
        .penalty = {.lambda = lambda},
        .lambda_rule = detail::rule_of(lambda, detail::LambdaRule::stretched),
        .fit_intercept = fit_intercept,
        .optimizer = optimizer,
        .sum_factor = 1,
        .name = "BayesianLogisticRegression"};
    const Fit fit(statement, X, y, options);
    Solution mode = fit.solve();
    LinearPosterior posterior = laplace_posterior(fit.problem, mode.parameters);
    return {fit.model(std::move(mode)), std::move(posterior)};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/bayesian_logistic_regression.ipp>
#endif
