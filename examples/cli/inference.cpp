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
  return flags.cluster.empty() ? kinds.at(flags.errors) : clustered;
}

template <class Inference>
Inference asked_for(const Flags& flags, const Problem& problem, Inference inference) {
  inference = with_table_flags(flags, problem, std::move(inference));
  inference.errors = errors_of(flags);
  inference.absorb = problem.absorbed;

  return inference;
}

Fitted with_table(Fitted fitted, const auto& summary, const Flags& flags, const Problem& problem) {
  std::ostringstream text;
  text << summary;
  add_table(summary, text.str(), flags, problem, fitted);
  if constexpr (requires { summary.deviance(); }) {
    fitted.deviance = summary.deviance();
    fitted.dispersion = summary.dispersion();
  }
  return fitted;
}

/// `estimator` is the one that fits the same model without a table.
template <class Estimator, class Inference>
Fitted infer(Estimator& estimator, const Inference& inference, const Flags& flags, const Problem& problem) {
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
  const bool has_penalty = flags.lambda == "cv" || (!flags.lambda.empty() && given_lambda(flags.lambda) != 0);
  std::string obstacle = has_penalty ? "standard errors need --lambda 0" : obstacle_in(flags);
  if (flags.asks_for_errors() && !obstacle.empty())
    throw rl::InvalidArgument(flags.absorb.empty() ? obstacle : "--absorb comes with standard errors, and " + obstacle);
  if (has_penalty) return std::nullopt;
  if (!flags.asks_for_errors() && problem.listed.size() > most_terms)
    obstacle = concat("there are no standard errors for over ", most_terms,
                      " features, unless you give --errors; --absorb leaves out a column's categories");
  // Only the table says which coefficients do not belong to the effects, so there is no plain fit to fall back on.
  if (!flags.absorb.empty()) return fit_identified(problem, [&](const Problem& own) { return fit(estimator, own); });
  try {
    if (obstacle.empty()) {
      Fitted fitted = fit(estimator, problem);
      if (fitted.report.status == rl::Status::converged) return fitted;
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
  return try_table<rl::LinearEstimator<Loss>>(flags, problem, [&](auto& estimator, const Problem& own) {
    return infer(estimator, rl::GLMInference<Loss>{.loss = estimator.loss}, flags, own);
  });
}

}  // namespace

void add_table(const rl::CoefficientTable& summary, const std::string& text, const Flags& flags, const Problem& problem,
               Fitted& fitted) {
  Names lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line + '\n');
  Indices sorted = problem.listed;
  std::ranges::sort(sorted);
  const Index intercepts = std::ssize(summary.terms()) - std::ssize(sorted);
  if (intercepts > 0) fitted.intercept = summary.terms()[0];
  fitted.table = lines[0] + (intercepts > 0 ? lines[1] : "");
  for (const Index j : problem.listed) {
    const Index place = intercepts + (std::ranges::lower_bound(sorted, j) - sorted.begin());
    fitted.terms.push_back(summary.terms()[place]);
    fitted.table += lines[1 + place];
  }
  for (std::size_t at = 1 + summary.terms().size(); at < lines.size(); ++at) fitted.table += lines[at];
  if (!flags.absorb.empty()) fitted.table += printable("Absorbed: " + some_in_quotes(problem.absorbed_names)) + '\n';
  if (!flags.cluster.empty()) {
    fitted.table += concat("The standard errors are clustered by ", in_quotes(flags.cluster), ", with ",
                           problem.options.groups.maxCoeff() + 1, " clusters.\n");
  } else if (errors_of(flags) != rl::StandardErrors::classical) {
    fitted.table += concat("The standard errors are robust (", flags.errors == "robust" ? "hc1" : flags.errors, ").\n");
  }
}

std::optional<Fitted> fit_with_table(const Flags& flags, Problem& problem) {
  if (!flags.dispersion.empty() && contains({"least-squares", "gamma", "tweedie"}, flags.model))
    refuse(flags, "--dispersion");
  if (flags.is_additive()) return fit_additive(flags, problem);
  if (flags.model == "poisson") return try_generalized<rl::PoissonLoss>(flags, problem);
  if (flags.model == "gamma") return try_generalized<rl::GammaLoss>(flags, problem);
  if (flags.model == "tweedie") return try_generalized<rl::TweedieLoss>(flags, problem);
  if (flags.model == "negative-binomial") return try_generalized<rl::NegativeBinomialLoss>(flags, problem);
  if (flags.model == "least-squares") {
    return try_table<rl::LeastSquares<>>(flags, problem, [&](auto& estimator, const Problem& own) {
      return infer(estimator, rl::LeastSquaresInference{}, flags, own);
    });
  }
  if (flags.model == "logistic") {
    return try_table<rl::LogisticRegression<>>(flags, problem, [&](auto& estimator, const Problem& own) {
      return infer(estimator, rl::LogisticInference{}, flags, own);
    });
  }
  if (flags.asks_for_errors())
    refuse(flags, !flags.absorb.empty()      ? "--absorb"
                  : !flags.cluster.empty()   ? "--cluster"
                  : !flags.errors.empty()    ? "--errors"
                  : !flags.weighting.empty() ? "--weighting"
                                             : "--dispersion");
  return std::nullopt;
}

}  // namespace cli
