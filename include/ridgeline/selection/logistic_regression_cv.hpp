#pragma once

#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/core/grid.hpp>
#include <ridgeline/selection/error_curve.hpp>

namespace ridgeline {

/// `LogisticRegression` at the lambda of least cross-validated log loss. With g the least L1 penalty that zeroes every
/// coefficient, the candidates fall from g / max(l1_ratio, 0.01) to g * min_ratio, and each fit starts from the last.
/// On dense data they go further if a feature is in small units.
template <Optimizer Method = Auto>
struct LogisticRegressionCV {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 30;
  double min_ratio = 1e-4;
  /// Values to use in place of those two settings, falling.
  std::vector<double> lambdas{};
  double l1_ratio = 0;
  bool fit_intercept = true;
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
    const ThreadLimit threads(options.threads);
    check_grid(*this);
    check_fraction("l1_ratio", l1_ratio);
    check_not_empty(X.rows(), X.cols());
    const auto labels = encode_labels(y, X.rows());
    if (labels.classes.size() > 2) reject("LogisticRegressionCV needs two classes, but y has ", labels.classes.size());
    const Vector weights = combined_weights(labels, options.weights, class_weights);
    const auto candidates = lambdas.empty() ? grid(make_design(X, weights, fit_intercept), labels.codes) : lambdas;
    LogisticRegression<Method> estimator{.l1_ratio = l1_ratio,
                                         .fit_intercept = fit_intercept,
                                         .class_weights = class_weights,
                                         .threshold = threshold,
                                         .optimizer = optimizer};
    ErrorCurve curve = validate_path(candidates, splits_for(folds, labels.codes, true), weights, options,
                                     [&](const Split& split, FitOptions training) {
                                       check_all_trained(labels, weights, split.train);
                                       const auto X_test = take_rows(X, split.test);
                                       std::vector<double> errors;
                                       for (const double lambda : candidates) {
                                         estimator.lambda = lambda;
                                         const auto model = estimator.fit(X, labels.codes, training);
                                         errors.push_back(score(model, X_test, gather(labels.codes, split.test),
                                                                Metric::log_loss, gather(weights, split.test)));
                                         training.start = model;
                                       }
                                       return errors;
                                     });
    estimator.lambda = curve.lambdas[chosen_place(curve, one_standard_error)];
    return {estimator.fit(X, y, options), estimator.lambda, std::move(curve)};
  }

 private:
  /// It starts from the largest entry of the loss's gradient with all coefficients zero, or 1 if the features are of no
  /// use at all. It ends below the penalty, if that is less, which starts to hold back the narrowest feature.
  [[nodiscard]] std::vector<double> grid(const detail::Design& design, const Eigen::VectorXd& codes) const {
    using namespace detail;
    Vector residuals = gather(codes, design.kept_rows());
    add_constant(residuals, design.has_intercept() ? -dot(residuals, design.weights()) : -0.5);
    const Matrix gradient = design.transposed_times(to_matrix(product(design.weights(), residuals), design.rows()));
    const double slope = max_abs({gradient.data(), design.features()});
    const double largest = slope > 0 ? slope : 1.0;
    double least = largest;
    for (const Index j : design.is_sparse() ? Indices() : positive_entries(design.spread())) {
      least = std::min(least, std::pow(design.spread()[j], 2 - l1_ratio));
    }
    const double share = std::max(l1_ratio, 0.01);
    return geometric_grid(largest / share, min_ratio * share * least / largest, count);
  }
};

}  // namespace ridgeline
