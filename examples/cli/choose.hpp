#pragma once

// A fit at the lambda that the flags give, or at the one that cross-validation chooses.

#include "fitters.hpp"
#include "status_line.hpp"

namespace cli {

/// The name of the error that a model's path is judged by, and that error over the one that the library reports.
inline std::pair<const char*, double> metric_of_path(const Flags& flags) {
  static const std::map<std::string, const char*> own_losses{
      {"logistic", "log_loss"},     {"softmax", "log_loss"}, {"sparsemax", "sparsemax_loss"},
      {"svm", "hinge_loss"},        {"huber", "huber_loss"}, {"absolute", "mean_absolute_error"},
      {"quantile", "pinball_loss"}, {"probit", "log_loss"},  {"ordinal", "log_loss"}};
  if (flags.has_log_link() || flags.model == "cox") return {"mean_deviance", 2};
  return {own_losses.contains(flags.model) ? own_losses.at(flags.model) : "mean_squared_error", 1};
}

inline Choice choice_of(const Flags& flags, double lambda, rl::ErrorCurve curve, rl::Start start) {
  const auto [metric, factor] = metric_of_path(flags);
  for (std::vector<double>* list : {&curve.errors, &curve.standard_errors}) {
    for (double& error : *list) error *= factor;
  }
  return {lambda, metric, std::move(curve), std::move(start)};
}

/// By `validated`, which is the estimator that chooses the lambda of `estimator` along its path.
Choice choose_on_path(const auto& estimator, auto validated, const Flags& flags, const auto& X, const auto& y,
                      const Problem& problem) {
  const rl::FitOptions& options = problem.options;
  if (problem.folds) validated.folds = *problem.folds;
  const auto model = validated.fit(X, y, options);
  Choice choice = choice_of(flags, model.lambda(), model.curve(), model);
  if (flags.plot.empty()) return choice;
  const auto path = rl::fit_path(estimator, X, y, {.lambdas = choice.curve.lambdas}, options);
  for (Index l = 0; l < path.size(); ++l) choice.path.emplace_back(path.model(l).coef());
  return choice;
}

// The next two types hide the estimator from the search, which is then compiled once for each kind of data.

/// Any kernel regressor.
template <class Data>
struct Predictor {
  template <class Model>
  Predictor(const Model& model)
      : predict([model](const Data& X) { return model.predict(X); }), fitted(model.report()) {}

  [[nodiscard]] const rl::Report& report() const { return fitted; }

  std::function<Eigen::VectorXd(const Data&)> predict;
  rl::Report fitted;
};

/// Any estimator that gives a `Model`, at one lambda.
template <class Model, class Data, class Y>
struct Candidate {
  [[nodiscard]] Model fit(const Data& X, const Y& y, rl::FitOptions options) const {
    options.on_progress = on_progress;
    return fit_at_lambda(lambda, X, y, options);
  }

  std::function<Model(double, const Data&, const Y&, const rl::FitOptions&)> fit_at_lambda;
  rl::IterationCallback on_progress;
  double lambda = 0;
};

/// For a model without a path: the power of ten of least cross-validated error.
template <class Model, class Data, class Y>
Choice choose_by_search(const Candidate<Model, Data, Y>& any, const Data& X, const Y& y, const Problem& problem) {
  const rl::FitOptions& options = problem.options;
  constexpr bool classifies = requires(Model model) { model.classes(); };
  Choice choice{.metric = classifies ? "log_loss" : "mean_squared_error",
                .curve = {.lambdas = {1e3, 1e2, 1e1, 1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6}}};
  std::vector candidates(choice.curve.lambdas.size(), any);
  for (std::size_t at = 0; at < candidates.size(); ++at) candidates[at].lambda = choice.curve.lambdas[at];
  const rl::ValidationOptions how{.metrics = {classifies ? rl::Metric::log_loss : rl::Metric::mean_squared_error},
                                  .weights = options.weights,
                                  .offset = options.offset,
                                  .warn = nullptr};
  const auto search = rl::grid_search(candidates, X, y, problem.folds.value_or(rl::Folds()), how);
  for (const rl::CrossValidation& result : search.results) {
    choice.curve.errors.push_back(result.mean().value());
    choice.curve.standard_errors.push_back(result.standard_error().is_defined() ? result.standard_error().value()
                                                                                : 0.0);
  }
  if (search.best == 0 || search.best + 1 == search.results.size())
    options.warn("the best lambda is at an end of those tried: try --standardize");
  choice.lambda = choice.curve.lambdas[search.best];
  return choice;
}

template <class Model, class Estimator, class Data, class Y>
Choice search_as(const Estimator& estimator, const Data& X, const Y& y, const Problem& problem) {
  const auto fit = [&](double lambda, const Data& rows, const Y& targets, const rl::FitOptions& how) -> Model {
    Estimator own = estimator;
    strength_of(own) = lambda;
    return own.fit(rows, targets, how);
  };
  return choose_by_search(Candidate<Model, Data, Y>{fit, problem.options.on_progress}, X, y, problem);
}

/// Stands for the `PathCV` of an estimator.
struct OnPath {};

/// `Validated` is the library's own way to choose the estimator's lambda, or `OnPath`; or void if it has no path.
template <class Validated, class Estimator, class Data, class Y>
Choice choose(const Estimator& estimator, const Flags& flags, const Data& X, const Y& y, const Problem& problem) {
  using Model = decltype(estimator.fit(X, y));
  if constexpr (std::same_as<Validated, OnPath>) {
    return choose_on_path(estimator, rl::PathCV<Estimator>{.estimator = estimator}, flags, X, y, problem);
  } else if constexpr (!std::is_void_v<Validated>) {
    return choose_on_path(estimator, configured<Validated>(flags), flags, X, y, problem);
  } else if constexpr (requires(Model model) { model.classes(); }) {
    return search_as<rl::LinearClassifier<double, typename Y::value_type>>(estimator, X, y, problem);
  } else if constexpr (requires(Model model) { model.coef(); }) {
    return search_as<rl::LinearRegressor<double>>(estimator, X, y, problem);
  } else {
    return search_as<Predictor<Data>>(estimator, X, y, problem);
  }
}

/// Cross-validation, if the flags ask for it.
template <class Validated = void, class Estimator>
std::optional<Choice> choice_for(const Estimator& estimator, const Flags& flags, const Problem& problem) {
  if (flags.lambda != "cv") return std::nullopt;
  if constexpr (has_strength<Estimator>) {
    status_line().begin("cross-validating", true);
    Choice choice = with_data<Estimator>(
        problem, [&](const auto& X, const auto& y) { return choose<Validated>(estimator, flags, X, y, problem); });
    status_line().begin("fitting");
    return choice;
  } else {
    refuse(flags, "--lambda");
  }
}

template <class Estimator>
Fitted fit_at(Estimator estimator, std::optional<Choice> choice, const Problem& problem) {
  rl::FitOptions options = problem.options;
  if constexpr (has_strength<Estimator>) {
    if (choice) strength_of(estimator) = choice->lambda;
  }
  if (choice && !requires { estimator.optimizer.flags; }) options.start = choice->start;
  Fitted fitted = with_data<Estimator>(
      problem, [&](const auto& X, const auto& y) { return describe(estimator, estimator.fit(X, y, options)); });
  fitted.choice = std::move(choice);
  return fitted;
}

template <class Estimator>
Fitted fit_with(const Estimator& estimator, const Flags& flags, const Problem& problem) {
  return fit_at(estimator, choice_for(estimator, flags, problem), problem);
}

template <class Estimator>
Fitted fit(const Flags& flags, const Problem& problem) {
  return fit_with(configured<Estimator>(flags), flags, problem);
}

/// For a loss that the program fits only by `Auto`.
template <class Loss>
Fitted fit_on_path(const Flags& flags, const Problem& problem) {
  const auto estimator = configured<rl::LinearEstimator<Loss>>(flags);
  return fit_at(estimator, choice_for<OnPath>(estimator, flags, problem), problem);
}

/// For an estimator that takes an optimizer. The best lambda does not depend on that, so `Auto` chooses it.
template <template <class> class Estimator, class Validated = OnPath>
Fitted fit_by_flags(const Flags& flags, const Problem& problem) {
  Flags plain = flags;
  plain.optimizer = "auto";
  const auto automatic = configured<Estimator<rl::Auto>>(plain);
  std::optional<Choice> choice = choice_for<Validated>(automatic, plain, problem);
  if (flags.optimizer == "auto") return fit_at(automatic, std::move(choice), problem);
  return fit_at(configured<Estimator<NamedOptimizer>>(flags), std::move(choice), problem);
}

}  // namespace cli
