#pragma once

// From the flags to an estimator's settings.

#include <fast_float/fast_float.h>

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

template <class Estimator>
constexpr bool has_strength = requires(Estimator e) { e.lambda; } || requires(Estimator e) { e.penalty; } ||
                              requires(Estimator e) { e.smoothing; } || requires(Estimator e) { e.noise; };

/// The setting that --lambda stands for.
template <class Estimator>
  requires has_strength<Estimator>
auto& strength_of(Estimator& e) {
  if constexpr (requires { e.lambda; })
    return e.lambda;
  else if constexpr (requires { e.penalty; })
    return e.penalty.lambda;
  else if constexpr (requires { e.smoothing; })
    return e.smoothing;
  else
    return e.noise;
}

inline double given_lambda(const std::string& text) {
  double lambda = 0;
  const auto [end, error] = fast_float::from_chars(text.data(), text.data() + text.size(), lambda);
  if (error != std::errc() || end != text.data() + text.size())
    throw rl::InvalidArgument("--lambda must be a number or cv, got " + text);
  return lambda;
}

/// A flag that the estimator has no setting for is an error.
template <class Estimator>
Estimator configured(const Flags& flags, Estimator e = {}) {
  if (!flags.lambda.empty() && flags.lambda != "cv") {
    if constexpr (has_strength<Estimator>)
      strength_of(e) = given_lambda(flags.lambda);
    else
      refuse(flags, "--lambda");
  }
  if constexpr (requires { e.l1_ratio; })
    e.l1_ratio = flags.l1_ratio.value_or(e.l1_ratio);
  else if constexpr (requires { e.penalty; })
    e.penalty.l1_ratio = flags.l1_ratio.value_or(0);
  else if (flags.l1_ratio)
    refuse(flags, "--l1-ratio");
  if constexpr (requires { e.kernel; })
    e.kernel.length_scale = flags.length_scale ? rl::LengthScale(*flags.length_scale) : rl::LengthScale();
  else if (flags.length_scale)
    refuse(flags, "--length-scale");
  if constexpr (requires { e.inducing; })
    e.inducing = flags.inducing ? *flags.inducing : e.inducing;
  else if (flags.inducing)
    refuse(flags, "--inducing");
  if constexpr (requires { e.centers; })
    e.centers = flags.centers.value_or(0);
  else if (flags.centers)
    refuse(flags, "--centers");
  if constexpr (requires { e.loss.power; })
    e.loss.power = flags.power.value_or(e.loss.power);
  else if (flags.power)
    refuse(flags, "--power");
  if constexpr (requires { e.loss.theta; })
    e.loss.theta = flags.theta ? rl::FromData(*flags.theta) : e.loss.theta;
  else if (flags.theta)
    refuse(flags, "--theta");
  if constexpr (requires { e.loss.delta; })
    e.loss.delta = flags.delta ? rl::FromData(*flags.delta) : e.loss.delta;
  else if (flags.delta)
    refuse(flags, "--delta");
  if constexpr (requires { e.loss.quantile; })
    e.loss.quantile = flags.quantile.value_or(e.loss.quantile);
  else if (flags.quantile)
    refuse(flags, "--quantile");
  if constexpr (requires { e.loss.order; }) e.loss.order = flags.order;
  if constexpr (requires { e.class_weights; } && !requires { e.penalty; })
    e.class_weights = flags.balanced ? rl::ClassWeights::balanced() : rl::ClassWeights();
  else if (flags.balanced)
    refuse(flags, "--balanced");
  if constexpr (requires { e.optimizer.flags; })
    e.optimizer.flags = &flags;
  else if (flags.optimizer != "auto")
    refuse(flags, "--optimizer " + flags.optimizer);
  return e;
}

/// The settings that every estimator with a table has.
template <class Inference>
Inference with_table_flags(const Flags& flags, const Problem& problem, Inference inference) {
  for (const std::string& name : problem.features) inference.names.push_back(printable(name));
  if (!flags.weighting.empty())
    inference.weighting = flags.weighting == "precision" ? rl::Weighting::precision : rl::Weighting::frequency;
  if constexpr (requires { inference.estimate_dispersion; }) {
    if (!flags.dispersion.empty()) inference.estimate_dispersion = flags.dispersion == "estimated";
  }
  return inference;
}

template <class Loss>
struct With {
  template <class Method>
  using Estimator = rl::LinearEstimator<Loss, rl::ElasticNetPenalty, Method>;
};

template <class Model>
Fitted describe(const Model& model) {
  Fitted fitted{rl::to_json(model), model.report()};
  if constexpr (requires { model.coef(); }) fitted.linear = model;
  if constexpr (requires { model.thresholds(); }) fitted.thresholds = model.thresholds();
  return fitted;
}

/// The same, with what the estimator knows.
template <class Estimator, class Model>
Fitted describe(Estimator& estimator, const Model& model) {
  Fitted fitted = describe(model);
  if constexpr (requires { model.lambda(); }) {
    fitted.lambda = model.lambda();
  } else if constexpr (requires { estimator.noise; }) {
    fitted.lambda = model.noise();
  } else if constexpr (has_strength<Estimator>) {
    fitted.lambda = fitted.used("lambda").value_or(strength_of(estimator));
  }
  if constexpr (requires { estimator.loss.theta; })
    estimator.loss.theta = fitted.used("theta").value_or(estimator.loss.theta);
  if constexpr (requires { estimator.loss.variance(Eigen::ArrayXd()); })
    fitted.variance = [loss = estimator.loss](const Eigen::ArrayXd& mean) {
      return Eigen::ArrayXd(loss.variance(mean));
    };
  return fitted;
}

/// `f(X, y)`, with the types that the problem holds. It is instantiated for
/// every estimator, where `std::visit` would take longer to compile than the fit does.
template <class Estimator>
auto with_data(const Problem& problem, const auto& f) {
  const auto* dense = std::get_if<Eigen::MatrixXd>(&problem.X);
  const auto* mixed = std::get_if<rl::MixedMatrix>(&problem.X);
  const auto with = [&](const auto& y) {
    if (dense != nullptr) return f(*dense, y);
    return mixed != nullptr ? f(*mixed, y) : f(std::get<Sparse>(problem.X), y);
  };
  if constexpr (requires(const Estimator& e) { e.fit(Eigen::MatrixXd(), Eigen::VectorXd()).classes(); }) {
    if (const auto* labels = std::get_if<Names>(&problem.y)) return with(*labels);
  }
  if constexpr (std::same_as<Estimator, rl::LinearEstimator<rl::CoxLoss>>)
    return with(problem.survival);
  else
    return with(std::get<Eigen::VectorXd>(problem.y));
}

}  // namespace cli
