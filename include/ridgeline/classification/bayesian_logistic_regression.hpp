#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>

namespace ridgeline {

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
  double lambda = 1;
  bool fit_intercept = true;
  Method optimizer{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] BayesianClassifier<detail::ScalarOf<Data>, detail::LabelOf<Y>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_positive("lambda", lambda);
    check_memory("the posterior's covariance", X.cols() + 1, X.cols() + 1, 4);
    const L2Statement<LogisticLoss, Method> statement{.penalty = {.lambda = lambda},
                                                      .fit_intercept = fit_intercept,
                                                      .optimizer = optimizer,
                                                      .sum_factor = 1,
                                                      .name = "BayesianLogisticRegression"};
    const Fit fit(statement, X, y, options);
    Solution mode = fit.solve();

    const Problem& problem = fit.problem;
    problem.rows->standardize(problem.penalty.l2);
    const Vector h = problem.rows->total_weight() * problem.row_loss().curvatures(problem.scores_at(mode.parameters));
    double unused = 0;
    LinearPosterior posterior(flat(mode.parameters), detail::posterior_root(problem.design(), h, lambda, unused));
    return {fit.model(std::move(mode)), std::move(posterior)};
  }
};

}  // namespace ridgeline
