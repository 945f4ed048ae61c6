// The fits that print a table of coefficients with standard errors.

#include <sstream>

#include "fitters.hpp"

namespace cli {
namespace {

rl::StandardErrors errors_of(const Flags& flags) {
  using enum rl::StandardErrors;
  static const std::map<std::string, rl::StandardErrors> kinds{
      {"", classical}, {"classical", classical}, {"robust", hc1}, {"hc0", hc0}, {"hc1", hc1}, {"hc2", hc2},
      {"hc3", hc3}};
  if (flags.model == "cox" && flags.errors == "robust") return hc0;  // as is usual there
  return !flags.cluster.empty() ? clustered : flags.is_newey_west() ? newey_west : kinds.at(flags.errors);
}

template <class Inference>
Inference asked_for(const Flags& flags, const Problem& problem, Inference inference) {
  inference = with_table_flags(flags, problem, std::move(inference));
  inference.errors = errors_of(flags);
  if (flags.lags) inference.lags = *flags.lags;
  inference.absorb = problem.absorbed;

  return inference;
}

void add_first_stages(const rl::InstrumentalSummary& summary, Json& keys) {
  bool are_weak = false;
  for (const rl::FirstStage& stage : summary.first_stages()) {
    keys["first_stage_f"].push_back(stage.test.statistic);
    are_weak = are_weak || stage.is_weak();
  }
  if (summary.first_stages().size() == 1) keys["first_stage_f"] = summary.first_stage_f();
  keys["weak_instruments"] = are_weak;
  if (const auto test = summary.overidentification())
    keys["overidentification"] = {
        {"statistic", test->statistic}, {"freedom", test->freedom}, {"p_value", test->p_value}};
}

void add_hazards(const rl::CoxSummary& summary, const Problem& problem, Json& keys) {
  keys.update({{"events", summary.events()}, {"concordance", summary.concordance()}});
  std::vector<std::pair<std::string, Names>> sets;
  for (const Index j : problem.listed) {
    const auto factor = std::ranges::find_if(
        problem.factors, [j](const Factor& one) { return std::ranges::binary_search(one.columns, j); });
    const std::string name = factor != problem.factors.end() ? factor->name : problem.features[j];
    if (sets.empty() || sets.back().first != name) sets.emplace_back(name, Names());
    sets.back().second.push_back(printable(problem.features[j]));
  }
  sets.emplace_back("(all)", Names());
  for (const auto& [name, terms] : sets) {
    const rl::JointTest test = summary.proportional_hazards(terms);
    keys["proportional_hazards"].push_back({{"name", name},
                                            {"statistic", test.statistic},
                                            {"freedom", std::lround(test.freedom)},
                                            {"p_value", test.p_value}});
  }
}

Fitted with_table(Fitted fitted, const auto& summary, const Flags& flags, Problem& problem) {
  add_summary(summary, (std::ostringstream() << summary).str(), flags, problem, fitted);
  if constexpr (requires { summary.deviance(); }) {
    fitted.deviance = summary.deviance();
    fitted.keys["dispersion"] = summary.dispersion();
  } else {
    fitted.keys["dispersion"] = summary.model().noise();
  }
  if constexpr (requires { summary.r_squared(); }) {
    fitted.keys["r_squared"] = summary.r_squared();
    if (!flags.absorb.empty()) fitted.keys["within_r_squared"] = summary.within_r_squared();
  }
  if constexpr (requires { summary.events(); }) add_hazards(summary, problem, fitted.keys);
  if constexpr (requires { summary.first_stages(); }) add_first_stages(summary, fitted.keys);
  return fitted;
}

/// `estimator` is the one that fits the same model without a table.
template <class Estimator, class Inference>
Fitted infer(Estimator& estimator, const Inference& inference, const Flags& flags, Problem& problem) {
  const Inference asked = asked_for(flags, problem, inference);
  return with_data<Estimator>(problem, [&](const auto& X, const auto& y) {
    const auto summary = asked.fit(X, y, problem.options);
    return with_table(describe(estimator, summary.model()), summary, flags, problem);
  });
}

/// What keeps these flags from giving standard errors, whatever the data; empty if nothing does.
std::string obstacle_in(const Flags& flags) {
  if (flags.optimizer != "auto") return "standard errors need the optimizer auto";
  return flags.balanced ? "standard errors do not go with --balanced" : "";
}

/// Calls `fit(estimator, problem)`, unless it has a penalty.
template <class Estimator>
std::optional<Fitted> try_table(const Flags& flags, Problem& problem, const auto& fit) {
  constexpr std::size_t most_terms = 1000;  // a longer table is of no use to a reader
  Flags plain = flags;
  plain.optimizer = "auto";
  auto estimator = configured<Estimator>(plain);
  const bool has_penalty =
      flags.lambda == "cv" || (flags.lambda.empty() ? flags.has_penalty() : given_lambda(flags.lambda) != 0);
  std::string obstacle = has_penalty ? "standard errors need --lambda 0" : obstacle_in(flags);
  if (flags.asks_for_errors() && !obstacle.empty())
    throw rl::InvalidArgument(flags.absorb.empty() ? obstacle : "--absorb comes with standard errors, and " + obstacle);
  if (has_penalty) return std::nullopt;
  if (!flags.asks_for_errors() && problem.listed.size() > most_terms)
    obstacle = concat("there are no standard errors for over ", most_terms,
                      " features, unless you give --errors; --absorb leaves out a column's categories");
  // A plain fit would be another model, or would lack what was asked for.
  if (!flags.absorb.empty() || flags.has_instruments() || flags.marginal_effects || flags.is_newey_west())
    return fit(estimator, problem);
  try {
    if (obstacle.empty()) {
      const Indices listed = problem.listed;
      Fitted fitted = fit(estimator, problem);
      if (fitted.report.status == rl::Status::converged) return fitted;
      problem.listed = listed;
      obstacle = "there are no standard errors, as the fit did not reach their accuracy";
    }
  } catch (const rl::InvalidArgument& reason) {
    std::vector<rl::MessagePart> parts = reason.parts();
    parts.insert(parts.begin(), {.text = "there are no standard errors: "});
    problem.options.warn(parts);
    return std::nullopt;
  }
  problem.options.warn(obstacle);
  return std::nullopt;
}

template <class Loss>
std::optional<Fitted> try_generalized(const Flags& flags, Problem& problem) {
  return try_table<rl::LinearEstimator<Loss>>(flags, problem, [&](auto& estimator, Problem& own) {
    return infer(estimator, rl::GLMInference<Loss>{.loss = estimator.loss}, flags, own);
  });
}

}  // namespace

std::optional<Fitted> fit_with_table(const Flags& flags, Problem& problem) {
  if (!flags.dispersion.empty() &&
      contains({"least-squares", "gamma", "tweedie", "quantile", "absolute", "softmax", "ordinal", "cox"}, flags.model))
    refuse(flags, "--dispersion");
  if (flags.is_additive()) return fit_additive(flags, problem);
  if (flags.model == "poisson") return try_generalized<rl::PoissonLoss>(flags, problem);
  if (flags.model == "gamma") return try_generalized<rl::GammaLoss>(flags, problem);
  if (flags.model == "tweedie") return try_generalized<rl::TweedieLoss>(flags, problem);
  if (flags.model == "negative-binomial") return try_generalized<rl::NegativeBinomialLoss>(flags, problem);
  if (flags.model == "quantile") return try_generalized<rl::QuantileLoss>(flags, problem);
  if (flags.model == "absolute") return try_generalized<rl::AbsoluteLoss>(flags, problem);
  if (flags.model == "probit") return try_generalized<rl::ProbitLoss>(flags, problem);
  if (flags.model == "ordinal") return try_generalized<rl::OrdinalLoss>(flags, problem);
  if (flags.model == "cox") return try_generalized<rl::CoxLoss>(flags, problem);
  if (flags.model == "softmax") {
    return try_table<rl::SoftmaxRegression<>>(flags, problem, [&](auto& estimator, Problem& own) {
      estimator.lambda = 0;
      return infer(estimator, rl::GLMInference<rl::SoftmaxLoss>{}, flags, own);
    });
  }
  if (flags.model == "least-squares") {
    return try_table<rl::LeastSquares<>>(flags, problem, [&](auto& estimator, Problem& own) {
      if (!flags.has_instruments()) return infer(estimator, rl::LeastSquaresInference{}, flags, own);
      return infer(estimator, rl::InstrumentalInference{.endogenous = own.endogenous, .instruments = own.instruments},
                   flags, own);
    });
  }
  if (flags.model == "logistic") {
    return try_table<rl::LogisticRegression<>>(flags, problem, [&](auto& estimator, Problem& own) {
      return infer(estimator, rl::LogisticInference{}, flags, own);
    });
  }
  if (flags.asks_for_errors()) refuse(flags, flags.flag_for_table());
  return std::nullopt;
}

}  // namespace cli
