#pragma once

// The online state of each estimator.

#include <ridgeline/classification/bayesian_logistic_regression.hpp>
#include <ridgeline/classification/linear_svm.hpp>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/classification/sparsemax_regression.hpp>
#include <ridgeline/general/direct_learners.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>

namespace ridgeline::detail {

/// The hinge loss or its square, chosen at run time.
struct EitherHinge {
  static constexpr Task task = Task::binary;
  bool squared = false;

  template <class Scores>
  [[nodiscard]] Scores value(const Scores& z, const Scores& y) const {
    return squared ? Scores(SquaredHingeLoss::value(z, y)) : Scores(HingeLoss::value(z, y));
  }

  template <class Scores>
  [[nodiscard]] Scores derivative(const Scores& z, const Scores& y) const {
    return squared ? Scores(SquaredHingeLoss::derivative(z, y)) : Scores(HingeLoss::derivative(z, y));
  }

  template <class Scores>
  [[nodiscard]] Scores prox(const Scores& z, const Scores& y, double step) const {
    return squared ? Scores(z - step / (1 + 2 * step) * derivative(z, y)) : Scores(HingeLoss::prox(z, y, step));
  }
};

/// For an estimator with the given loss, whose penalty is in whichever of the usual fields it has.
template <Loss L, class Estimator>
auto learner_with(const L& loss, const Estimator& e, const OnlineSetup& setup, double l1_ratio, bool sum_form = false) {
  ElasticNetPenalty penalty{.l1_ratio = l1_ratio};
  if constexpr (requires { e.lambda; }) penalty.lambda = e.lambda;
  if constexpr (requires { e.penalty_factors; }) penalty.penalty_factors = e.penalty_factors;
  return gradient_learner(loss, penalty, e.fit_intercept, e.optimizer, setup, sum_form);
}

template <class Method>
auto make_learner(const LeastSquares<Method>& e, const OnlineSetup& setup) {
  return learner_with(SquaredLoss{}, e, setup, 0);
}

template <class Method>
auto make_learner(const Ridge<Method>& e, const OnlineSetup& setup) {
  return learner_with(SquaredLoss{}, e, setup, 0, true);
}

template <class Method>
auto make_learner(const Lasso<Method>& e, const OnlineSetup& setup) {
  return learner_with(SquaredLoss{}, e, setup, 1);
}

template <class Method>
auto make_learner(const ElasticNet<Method>& e, const OnlineSetup& setup) {
  return learner_with(SquaredLoss{}, e, setup, e.l1_ratio);
}

template <class Method>
auto make_learner(const LogisticRegression<Method>& e, const OnlineSetup& setup) {
  return learner_with(LogisticLoss{}, e, setup, e.l1_ratio);
}

template <class Method>
auto make_learner(const SoftmaxRegression<Method>& e, const OnlineSetup& setup) {
  return learner_with(SoftmaxLoss{}, e, setup, e.l1_ratio);
}

template <class Method>
auto make_learner(const SparsemaxRegression<Method>& e, const OnlineSetup& setup) {
  return learner_with(SparsemaxLoss{}, e, setup, e.l1_ratio);
}

template <class Method>
auto make_learner(const LinearSVM<Method>& e, const OnlineSetup& setup) {
  return learner_with(EitherHinge{e.loss == SVMLoss::squared_hinge}, e, setup, 0);
}

template <class L, class P, class Method>
auto make_learner(const LinearEstimator<L, P, Method>& e, const OnlineSetup& setup) {
  return gradient_learner(e.loss, e.penalty, e.fit_intercept, e.optimizer, setup);
}

template <std::same_as<Perceptron> Estimator>
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return PerceptronLearner<>(e, setup);
}

template <std::same_as<LinearDiscriminant> Estimator>
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return DiscriminantLearner<>(e, setup);
}

template <class Estimator>
  requires requires { Family<Estimator>::estimate; }
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return NaiveBayesLearner<Estimator>(e, setup);
}

template <std::same_as<Auto> Method>
auto make_learner(const BayesianLogisticRegression<Method>& e, const OnlineSetup& setup) {
  return LaplaceLearner<>(e.lambda, e.fit_intercept, setup);
}

}  // namespace ridgeline::detail
