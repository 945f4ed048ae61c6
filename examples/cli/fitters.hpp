#pragma once

// From the flags to an estimator's settings.

#include <ridgeline/io/model_file.hpp>
#include <ridgeline/ridgeline.hpp>

#include "program.hpp"

namespace cli {

/// The optimizer that the flags name.
struct NamedOptimizer {
  const Flags* flags = nullptr;

  template <class F>
  rl::Minimum minimize(F& f, const Eigen::VectorXd& x0, const rl::IterationCallback& on_iteration) const {
    const auto run = [&](auto method) {
      if constexpr (requires { method.epochs; }) {
        method.learning_rate = flags->learning_rate.value_or(method.learning_rate);
        method.epochs = flags->epochs.value_or(method.epochs);
      }
      return method.minimize(f, x0, on_iteration);
    };
    const std::string& name = flags->optimizer;
    if (name == "sgd") return run(rl::SGD{});
    if (name == "momentum") return run(rl::Momentum{});
    if (name == "adagrad") return run(rl::AdaGrad{});
    if (name == "rmsprop") return run(rl::RMSProp{});
    if (name == "adam") return run(rl::Adam{});
    if (name == "gradient-descent") return run(rl::GradientDescent{});
    if (name == "proximal-gradient") return run(rl::ProximalGradient{});
    if constexpr (rl::TwiceDifferentiable<F>) {
      if (name == "newton") return run(rl::Newton{});
    }
    return run(rl::LBFGS{});
  }
};

[[noreturn]] inline void refuse(const Flags& flags, const std::string& flag) {
  throw rl::InvalidArgument(flag + " does not apply to the model " + flags.model);
}

/// The setting that --lambda stands for, or null.
template <class Estimator>
double* strength_of(Estimator& e) {
  if constexpr (requires { e.lambda; })
    return &e.lambda;
  else if constexpr (requires { e.penalty; })
    return &e.penalty.lambda;
  else if constexpr (requires { e.smoothing; })
    return &e.smoothing;
  else if constexpr (requires { e.noise; })
    return &e.noise;
  else
    return nullptr;
}

/// A flag that the estimator has no setting for is an error.
template <class Estimator>
Estimator configured(const Flags& flags, Estimator e = {}) {
  if (!flags.lambda.empty() && flags.lambda != "cv") {
    if (strength_of(e) == nullptr) refuse(flags, "--lambda");
    const std::string& text = flags.lambda;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), *strength_of(e));
    if (error != std::errc() || end != text.data() + text.size())
      throw rl::InvalidArgument("--lambda must be a number or cv, got " + text);
  }
  if constexpr (requires { e.l1_ratio; })
    e.l1_ratio = flags.l1_ratio.value_or(e.l1_ratio);
  else if constexpr (requires { e.penalty; })
    e.penalty.l1_ratio = flags.l1_ratio.value_or(0);
  else if (flags.l1_ratio)
    refuse(flags, "--l1-ratio");
  if constexpr (requires { e.kernel; })
    e.kernel.length_scale = flags.length_scale.value_or(1);
  else if (flags.length_scale)
    refuse(flags, "--length-scale");
  if constexpr (requires { e.class_weights; })
    e.class_weights = flags.balanced ? rl::ClassWeights::balanced() : rl::ClassWeights();
  else if (flags.balanced)
    refuse(flags, "--balanced");
  if constexpr (requires { e.optimizer.flags; })
    e.optimizer.flags = &flags;
  else if (flags.optimizer != "auto")
    refuse(flags, "--optimizer " + flags.optimizer);
  return e;
}

template <class Model>
Fitted describe(const Model& model) {
  Fitted fitted{rl::to_json(model), model.report()};
  if constexpr (requires { model.coef(); }) fitted.linear = model;
  if constexpr (requires { model.curve(); }) fitted.chosen_lambda = model.lambda();
  return fitted;
}

/// Any estimator that gives a `Model`, so that the search is compiled once.
template <class Model, class Data, class Y>
struct Candidate {
  std::function<Model(const Data&, const Y&, const rl::FitOptions&)> fit;
};

/// The power of ten of least cross-validated error.
template <class Model, class Estimator, class Data, class Y>
double search_lambda(Estimator estimator, const Data& X, const Y& y, const rl::FitOptions& options) {
  const std::vector<double> lambdas{1e3, 1e2, 1e1, 1, 1e-1, 1e-2, 1e-3, 1e-4, 1e-5, 1e-6};
  const auto candidate = [&](double lambda) -> Candidate<Model, Data, Y> {
    *strength_of(estimator) = lambda;
    return {[estimator](const Data& rows, const Y& targets, const rl::FitOptions& how) -> Model {
      return estimator.fit(rows, targets, how);
    }};
  };
  constexpr bool classifies = requires(Model model) { model.classes(); };
  const rl::ValidationOptions how{.metrics = {classifies ? rl::Metric::accuracy : rl::Metric::mean_squared_error},
                                  .weights = options.weights,
                                  .warn = nullptr};
  const std::size_t best = rl::grid_search(rl::grid(candidate, lambdas), X, y, 5, how).best;
  if (best == 0 || best + 1 == lambdas.size())
    options.warn("the best lambda is at an end of those tried: try --standardize");
  return lambdas[best];
}

template <class Estimator, class Data, class Y>
Fitted fit_configured(const Estimator& given, const Flags& flags, const Data& X, const Y& y,
                      const rl::FitOptions& options) {
  Estimator estimator = given;  // NOLINT(performance-unnecessary-copy-initialization): a search sets its lambda
  using Model = decltype(estimator.fit(X, y));
  std::optional<double> chosen;
  if constexpr (!requires(Model model) { model.curve(); }) {
    if (flags.lambda == "cv") {
      if (strength_of(estimator) == nullptr) refuse(flags, "--lambda");
      if constexpr (requires(Model model) { model.classes(); })
        chosen = search_lambda<rl::LinearClassifier<double, typename Y::value_type>>(estimator, X, y, options);
      else if constexpr (requires(Model model) { model.coef(); })
        chosen = search_lambda<rl::LinearRegressor<double>>(estimator, X, y, options);
      else
        chosen = search_lambda<Model>(estimator, X, y, options);
      *strength_of(estimator) = *chosen;
    }
  }
  Fitted fitted = describe(estimator.fit(X, y, options));
  if (chosen) fitted.chosen_lambda = chosen;
  return fitted;
}

template <class Estimator>
Fitted fit_with(const Estimator& estimator, const Flags& flags, const Problem& problem) {
  return std::visit(
      [&](const auto& X) {
        if constexpr (requires { estimator.fit(X, Eigen::VectorXd()).classes(); }) {
          if (const auto* labels = std::get_if<rl::Names>(&problem.y))
            return fit_configured(estimator, flags, X, *labels, problem.options);
        }
        return fit_configured(estimator, flags, X, std::get<Eigen::VectorXd>(problem.y), problem.options);
      },
      problem.X);
}

template <class Estimator>
Fitted fit(const Flags& flags, const Problem& problem) {
  return fit_with(configured<Estimator>(flags), flags, problem);
}

/// For an estimator that takes an optimizer. `Validated` chooses its own lambda, if it is given.
template <template <class> class Estimator, class Validated = Estimator<rl::Auto>>
Fitted fit_by_flags(const Flags& flags, const Problem& problem) {
  if (flags.optimizer != "auto") return fit<Estimator<NamedOptimizer>>(flags, problem);
  return flags.lambda == "cv" ? fit<Validated>(flags, problem) : fit<Estimator<rl::Auto>>(flags, problem);
}

}  // namespace cli
