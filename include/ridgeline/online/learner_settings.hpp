#pragma once

// The online form of each estimator.

#include <ridgeline/classification/bayesian_logistic_regression.hpp>
#include <ridgeline/classification/linear_discriminant.hpp>
#include <ridgeline/classification/linear_svm.hpp>
#include <ridgeline/classification/logistic_regression.hpp>
#include <ridgeline/classification/naive_bayes.hpp>
#include <ridgeline/classification/perceptron.hpp>
#include <ridgeline/classification/softmax_regression.hpp>
#include <ridgeline/classification/sparsemax_regression.hpp>
#include <ridgeline/engine/learner.hpp>
#include <ridgeline/engine/online_states.hpp>
#include <ridgeline/general/linear_estimator.hpp>
#include <ridgeline/optim/adagrad.hpp>
#include <ridgeline/optim/sgd.hpp>
#include <ridgeline/regression/lasso.hpp>
#include <ridgeline/regression/least_squares.hpp>

namespace ridgeline::detail {

/// Any estimator that states a problem follows its gradients.
template <class Estimator>
concept FollowsGradients = requires(const Estimator& e) { Access::statement(e); } ||
                           requires(const Estimator& e) { Access::statement(e, HingeLoss{}); };

/// Whether any setting for epochs, sampling or stopping differs from its default.
template <class Settings>
bool has_idle_settings([[maybe_unused]] const Settings& settings) {
  if constexpr (requires { settings.optimizer; }) {
    return has_idle_settings(settings.optimizer);
  } else if constexpr (std::same_as<Settings, Auto>) {
    return settings.tolerance != Auto{}.tolerance || settings.max_iterations != Auto{}.max_iterations;
  } else if constexpr (requires { settings.epochs; }) {
    bool has_idle = (settings.epochs != Settings{}.epochs && settings.epochs != 1) || settings.seed != 0;
    if constexpr (Stochastic<Settings>) has_idle = has_idle || settings.with_replacement;
    return has_idle;
  } else {
    return false;
  }
}

/// Where `Auto` cannot normalize, it is AdaGrad, with an epsilon large enough that a tiny first gradient does not undo
/// a warm start; or SGD, if the penalty takes only one step.
template <Optimizer Method>
StochasticMethod online_method([[maybe_unused]] const Method& optimizer,
                               [[maybe_unused]] bool penalty_takes_any_steps) {
  if constexpr (std::same_as<Method, Auto>) {
    return penalty_takes_any_steps ? stochastic_method(AdaGrad{.epsilon = 0.1})
                                   : stochastic_method(SGD{.schedule = Schedule::inverse_sqrt(100)});
  } else {
    static_assert(Stochastic<Method>, "online learning needs Auto, SGD, Momentum, AdaGrad, RMSProp or Adam");
    return stochastic_method(optimizer);
  }
}

/// The `row_loss` of `GradientSettings`.
template <Loss L>
auto one_row_loss([[maybe_unused]] const L& loss) {
  if constexpr (task_of<L> != Task::multiclass) {
    return [loss](const VectorMap& scores, double offset, double target) {
      using One = Eigen::Array<double, 1, 1>;
      const One z(scores[0] + offset);
      const One y(target);
      return static_cast<double>(loss.value(z, y).coeff(0));
    };
  } else if constexpr (HasOneRowForm<L>) {
    return [](const VectorMap& scores, double /*offset*/, double target) {
      return OneRowForm<L>::differentiate(scores, static_cast<Index>(target));
    };
  } else {
    return nullptr;
  }
}

template <FollowsGradients Estimator>
LearnerSettings learner_settings(const Estimator& estimator) {
  return Access::with_statement(estimator, []<class Stated>(const Stated& statement) -> LearnerSettings {
    statement.check_needs_no_search();
    const auto make_state = [statement](const OnlineSetup& setup) {
      constexpr bool takes_any_steps = TakesAnySteps<decltype(Stated::penalty)>;
      statement.check_class_weights();
      return gradient_state({.loss = erased_loss(statement.loss),
                             .row_loss = one_row_loss(statement.loss),
                             .penalty = penalty_weights(statement.penalty, setup.features, setup.input.levels),
                             .penalty_takes_any_steps = takes_any_steps,
                             .method = online_method(statement.optimizer, takes_any_steps),
                             .is_auto = Stated::is_auto,
                             .fit_intercept = statement.fit_intercept,
                             .sums_loss = statement.sum_factor > 0,
                             .stretches = statement.lambda_rule == LambdaRule::stretched},
                            setup);
    };
    return {.make_state = make_state,
            .link = Stated::link,
            .is_multiclass = Stated::loss_properties.task == Task::multiclass,
            .class_weights = statement.class_weights};
  });
}

template <std::same_as<Perceptron> Estimator>
LearnerSettings learner_settings(const Estimator& e) {
  return {.make_state = [e](const OnlineSetup& setup) {
    return perceptron_state(e.margin, e.fit_intercept, e.average, setup);
  }};
}

template <std::same_as<LinearDiscriminant> Estimator>
LearnerSettings learner_settings(const Estimator& e) {
  const auto make_state = [e](const OnlineSetup& setup) { return discriminant_state(e.lambda, e.class_priors, setup); };
  return {.make_state = make_state, .link = Link::softmax, .is_multiclass = true, .is_square = true};
}

template <class Estimator>
  requires requires(const Estimator& e) { naive_bayes_settings(e); }
LearnerSettings learner_settings(const Estimator& e) {
  const auto make_state = [e](const OnlineSetup& setup) { return naive_bayes_state(naive_bayes_settings(e), setup); };
  return {.make_state = make_state, .link = Link::softmax, .is_multiclass = true};
}

template <std::same_as<BayesianLogisticRegression<>> Estimator>
LearnerSettings learner_settings(const Estimator& e) {
  const auto make_state = [e](const OnlineSetup& setup) { return laplace_state(e.lambda, e.fit_intercept, setup); };
  return {.make_state = make_state, .link = Link::logistic, .is_square = true};
}

template <class Estimator>
concept LearnsBySteps = requires(const Estimator& e) { learner_settings(e); };

/// The least mean loss that one model within the constraint has on these rows.
template <class Stated, class Data, class Y>
double best_loss(const Stated& statement, const Constraint& constraint, const Data& X, const Y& y,
                 const FitOptions& options) {
  const auto fit = [&]<class P>(const P& penalty, const FitOptions& how) {
    return LinearEstimator<decltype(Stated::loss), P>{
        .loss = statement.loss, .penalty = penalty, .fit_intercept = statement.fit_intercept}
        .fit(X, y, how)
        .report();
  };
  if (!constraint.empty()) return fit(constraint, options).objective;
  const Report report =
      fit(ElasticNetPenalty{}, {.weights = options.weights, .offset = options.offset, .warn = nullptr});
  if (report.status == Status::converged) return report.objective;
  constexpr double trace = 1e-14;  // follows separable data nearly to its infimum
  return std::min(report.objective, fit(ElasticNetPenalty{.lambda = trace}, options).objective);
}

}  // namespace ridgeline::detail
