#pragma once

#include <ridgeline/classification/fit_classifier.hpp>
#include <ridgeline/losses/logistic_loss.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>
#include <ridgeline/solvers/posterior.hpp>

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
    LinearPosterior posterior;
    const auto solve_binary = [&](Design& design, const Vector& codes, Index classes) {
      if (classes > 2) reject("BayesianLogisticRegression needs two classes, but y has ", classes);
      const double total = design.total_weight();
      const BoundLoss loss(LogisticLoss{}, design.weights(), signs_of_class(codes, 1));
      const auto penalty = penalty_weights({.lambda = lambda / total}, design.features());
      const auto in_sum_form = [&](Progress progress) {
        progress.objective *= total;
        return options.on_iteration(progress);
      };
      Solution mode =
          solve(design, loss, penalty, optimizer, checked_start(options.start, design.features(), 1), in_sum_form);
      mode.report.objective *= total;
      design.standardize(penalty.l2);
      const Matrix h = loss.curve_all(design.times(design.from_user(mode.parameters)));
      posterior = {to_vector(mode.parameters), posterior_root(design, product(total, h), lambda).root};
      return mode;
    };
    auto linear = fit_classifier(X, y, fit_intercept, {}, Link::logistic, options, solve_binary);
    return {std::move(linear), std::move(posterior)};
  }
};

}  // namespace ridgeline
