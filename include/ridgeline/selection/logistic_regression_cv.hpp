#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/selection/fit_cross_validated.hpp>

namespace ridgeline {

/// `LogisticRegression` at the lambda of least cross-validated log loss. With g the least L1 penalty that zeroes every
/// coefficient, the candidates fall from g / max(l1_ratio, 0.01) to g * min_ratio, and each fit starts from the last.
/// On dense data they go further if a feature is in small units. The default grid also goes on at either end, at the
/// same spacing, while the error could still fall.
template <Optimizer Method = Auto>
struct LogisticRegressionCV {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 30;
  double min_ratio = 1e-4;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
  double l1_ratio = 0;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  /// They count in the log loss too.
  ClassWeights class_weights{};
  double threshold = 0.5;
  Folds folds = 5;
  /// Whether to take the largest lambda within one standard error of the best.
  bool one_standard_error = false;
  Method optimizer{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] CrossValidated<detail::ClassifierOf<Data, Y>> fit(const Data& X, const Y& y,
                                                                  const FitOptions& options = {}) const {
    using namespace detail;
    check_grid(*this);
    auto at_one = Access::statement(LogisticRegression<Method>{.lambda = 1,
                                                               .l1_ratio = l1_ratio,
                                                               .fit_intercept = fit_intercept,
                                                               .penalty_factors = penalty_factors,
                                                               .class_weights = class_weights,
                                                               .threshold = threshold,
                                                               .optimizer = optimizer});
    at_one.name = "LogisticRegressionCV";
    at_one.advice = "";
    const auto candidates = [&](const Problem& problem) {
      return lambdas.empty() ? logistic_grid(problem, count, min_ratio, l1_ratio, penalty_factors) : lambdas;
    };
    return fit_cross_validated(at_one, X, y, {candidates, has_default_grid(*this), &folds, one_standard_error},
                               options);
  }
};

}  // namespace ridgeline
