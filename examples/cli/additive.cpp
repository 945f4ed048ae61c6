// The fits with curves or random effects.

#include <sstream>

#include "fitters.hpp"

namespace cli {
namespace {

Fitted with_effects(Fitted fitted, const auto& model, const Flags& flags, Problem& problem) {
  Eigen::VectorXd coef = Eigen::VectorXd::Zero(model.inputs());
  for (const auto& term : model.terms()) {
    if (term.column >= 0) coef[term.column] = term.estimate;
  }
  fitted.linear = rl::LinearRegressor<double>(coef, flags.has_intercept() ? model.terms()[0].estimate : 0.0);
  fitted.lambda.reset();
  fitted.deviance = model.deviance();
  fitted.smooths = model.smooths();
  fitted.random = model.random();
  add_summary(model, (std::ostringstream() << model).str(), flags, problem, fitted);
  fitted.keys.update({{"dispersion", model.dispersion()}, {"smooths", Json::array()}, {"random", Json::array()}});
  for (const rl::SmoothEffect& one : fitted.smooths)
    fitted.keys["smooths"].push_back({{"name", one.name}, {"freedom", one.freedom}, {"p_value", one.p_value}});
  for (const rl::RandomEffect& one : fitted.random)
    fitted.keys["random"].push_back({{"name", one.name}, {"deviation", one.deviation}});
  return fitted;
}

template <class Loss>
Fitted fit_additive_by(const Flags& flags, Problem& problem) {
  auto plain = configured<rl::LinearEstimator<Loss>>(flags);
  const auto additive = with_table_flags(flags, problem,
                                         rl::Additive<Loss>{.loss = plain.loss,
                                                            .smooths = problem.smooths,
                                                            .random = problem.random,
                                                            .random_names = problem.random_names});
  const auto fit = [&](const auto& y) {
    const auto model = additive.fit(std::get<rl::MixedMatrix>(problem.X), y, problem.options);
    return with_effects(describe(plain, model), model, flags, problem);
  };
  if constexpr (requires { plain.fit(Eigen::MatrixXd(), Names()); }) {
    if (const auto* labels = std::get_if<Names>(&problem.y)) return fit(*labels);
  }
  if constexpr (std::same_as<Loss, rl::CoxLoss>)
    return fit(problem.survival);
  else
    return fit(std::get<Eigen::VectorXd>(problem.y));
}

const std::map<std::string, Fitted (*)(const Flags&, Problem&)>& additive_models() {
  static const std::map<std::string, Fitted (*)(const Flags&, Problem&)> all{
      {"least-squares", fit_additive_by<rl::SquaredLoss>},
      {"logistic", fit_additive_by<rl::LogisticLoss>},
      {"probit", fit_additive_by<rl::ProbitLoss>},
      {"ordinal", fit_additive_by<rl::OrdinalLoss>},
      {"cox", fit_additive_by<rl::CoxLoss>},
      {"poisson", fit_additive_by<rl::PoissonLoss>},
      {"negative-binomial", fit_additive_by<rl::NegativeBinomialLoss>},
      {"gamma", fit_additive_by<rl::GammaLoss>},
      {"tweedie", fit_additive_by<rl::TweedieLoss>}};
  return all;
}

}  // namespace

void check_additive(const Flags& flags) {
  if (!additive_models().contains(flags.model))
    throw rl::InvalidArgument(
        "curves and random effects need --model least-squares, logistic, probit, ordinal, cox, poisson, "
        "negative-binomial, gamma or tweedie");
  const std::array<std::pair<bool, const char*>, 7> others{
      {{flags.has_penalty() || flags.l1_ratio, "--lambda or --l1-ratio: they choose their own penalties"},
       {flags.stream, "--stream"},
       {flags.optimizer != "auto", "--optimizer"},
       {!flags.absorb.empty(), "--absorb: name its columns after --random or --categorical"},
       {!flags.cluster.empty(), "--cluster: name its column after --random"},
       {flags.has_instruments(), "--endogenous"},
       {flags.lags || (!flags.errors.empty() && flags.errors != "classical"), "--errors"}}};
  for (const auto& [is_given, what] : others) {
    if (is_given) throw rl::InvalidArgument(concat("curves and random effects do not go with ", what));
  }
}

Fitted fit_additive(const Flags& flags, Problem& problem) { return additive_models().at(flags.model)(flags, problem); }

}  // namespace cli
