#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/linalg/dense_design.hpp>
#include <ridgeline/linalg/sparse_design.hpp>
#include <ridgeline/models/linear_classifier.hpp>
#include <ridgeline/solvers/solve.hpp>

namespace ridgeline::detail {

template <DesignMatrix Data, Labels Y>
using ClassifierOf = LinearClassifier<ScalarOf<Data>, LabelOf<Y>>;

template <class Scalar, class Label>
LinearClassifier<Scalar, Label> make_classifier(std::vector<Label> classes, Solution solution, Link link) {
  const Matrix& W = solution.parameters;
  const Index p = W.rows() - 1;
  Eigen::MatrixX<Scalar> coef(p, W.cols());
  Eigen::VectorX<Scalar> intercept(W.cols());
  split_parameters(W, coef, intercept);
  return {std::move(classes), std::move(coef), std::move(intercept), link, std::move(solution.report)};
}

/// +1 for the rows of class `k`, and -1 for the rest.
inline Vector signs_of_class(Vector codes, Index k) {
  for (Index i = 0; i < codes.size(); ++i) codes[i] = codes[i] == static_cast<double>(k) ? 1 : -1;
  return codes;
}

/// Two classes take one binary problem, for the second; more take one each, against the rest.
inline Index binary_problems(Index classes) { return classes == 2 ? 1 : classes; }
inline Vector signs_of_problem(const Vector& codes, Index k, Index classes) {
  return signs_of_class(codes, classes == 2 ? 1 : k);
}

/// Shifts the multiclass intercepts to sum to zero, which changes no probability; and with no penalty to settle it,
/// each feature's coefficients too.
inline void centre_classes(Matrix& W, bool is_penalized = true) {
  for (Index j = is_penalized ? W.rows() - 1 : 0; j < W.rows(); ++j) {
    double mean = 0;
    for (Index k = 0; k < W.cols(); ++k) mean += W(j, k) / static_cast<double>(W.cols());
    for (Index k = 0; k < W.cols(); ++k) W(j, k) -= mean;
  }
}

/// What every linear classifier's `fit` does: validate once, wrap X in a design, `solve(design, codes,
/// class count)`, and return a model. `codes` holds the position of each kept row's class.
template <DesignMatrix Data, Labels Y>
ClassifierOf<Data, Y> fit_classifier(const Data& X, const Y& y, bool fit_intercept, const ClassWeights& class_weights,
                                     Link link, const FitOptions& options,
                                     FunctionRef<Solution(Design&, const Vector&, Index)> solve) {
  const ThreadLimit threads(options.threads);
  check_not_empty(X.rows(), X.cols());
  auto labels = encode_labels(y, X.rows());
  auto design = make_design(X, combined_weights(labels, options.weights, class_weights), fit_intercept);
  Solution solution = solve(design, gather(labels.codes, design.kept_rows()), std::ssize(labels.classes));
  warn_if_unfinished(solution.report, options.warn);
  return make_classifier<ScalarOf<Data>>(std::move(labels.classes), std::move(solution), link);
}

/// The fit of an estimator that has a multiclass `loss` and an elastic-net penalty.
template <Loss L, class Estimator, DesignMatrix Data, Labels Y>
ClassifierOf<Data, Y> fit_multiclass(const L& loss, const Estimator& settings, const Data& X, const Y& y,
                                     const FitOptions& options) {
  const auto solve_all = [&](Design& design, const Vector& codes, Index classes) {
    const auto penalty = penalty_weights({.lambda = settings.lambda, .l1_ratio = settings.l1_ratio}, design.features());
    Solution solution = solve(design, BoundLoss(loss, design.weights(), codes, classes), penalty, settings.optimizer,
                              checked_start(options.start, design.features(), classes), options.on_iteration);
    centre_classes(solution.parameters, settings.lambda > 0);
    return solution;
  };
  return fit_classifier(X, y, settings.fit_intercept, settings.class_weights, L::link, options, solve_all);
}

}  // namespace ridgeline::detail
