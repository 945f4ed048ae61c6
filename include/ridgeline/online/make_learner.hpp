#pragma once

// The online state of each estimator.

#include <ridgeline/classification/bayesian_logistic_regression.hpp>
#include <ridgeline/classification/linear_svm.hpp>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/classification/naive_bayes.hpp>
#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/classification/sparsemax_regression.hpp>
#include <ridgeline/engine/online/direct_learners.hpp>
#include <ridgeline/losses/hinge_loss.hpp>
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

/// Any estimator that states a problem follows its gradients.
template <class Estimator>
  requires requires(const Estimator& e) { Access::statement(e); }
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return gradient_learner(Access::statement(e), setup);
}

template <class Method>
auto make_learner(const LinearSVM<Method>& e, const OnlineSetup& setup) {
  return gradient_learner(Access::statement(e, EitherHinge{e.loss == SVMLoss::squared_hinge}), setup);
}

template <std::same_as<Perceptron> Estimator>
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return PerceptronLearner(e, setup);
}

template <std::same_as<LinearDiscriminant> Estimator>
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return DiscriminantLearner(e, setup);
}

template <class Estimator>
  requires requires(const Estimator& e) { naive_bayes_settings(e); }
auto make_learner(const Estimator& e, const OnlineSetup& setup) {
  return NaiveBayesLearner(naive_bayes_settings(e), setup);
}

template <std::same_as<Auto> Method>
auto make_learner(const BayesianLogisticRegression<Method>& e, const OnlineSetup& setup) {
  return LaplaceLearner(e.lambda, e.fit_intercept, setup);
}

template <class Estimator>
concept LearnsBySteps = requires(const Estimator& e, const OnlineSetup& setup) { make_learner(e, setup); };

}  // namespace ridgeline::detail
