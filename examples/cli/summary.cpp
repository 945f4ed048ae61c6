// A table of coefficients and what follows from it, as text and as keys of the JSON.

#include <sstream>

#include "program.hpp"

namespace cli {
namespace {

using Term = rl::CoefficientTable::Term;

/// The places of the terms in the order of the file, with each class's intercept first.
Indices in_order_of_file(const std::vector<Term>& terms, const Problem& problem) {
  Indices ranks(problem.features.size() + 1, -1);
  for (Index at = 0; at < std::ssize(problem.listed); ++at) ranks[problem.listed[at] + 1] = at;
  Indices order = first_indices(std::ssize(terms));
  std::ranges::sort(order, {}, [&](Index at) { return std::tuple(terms[at].output, ranks[terms[at].column + 1], at); });
  return order;
}

/// `text` has a heading, and then a line for each term.
std::string with_terms_in(const Indices& order, const std::string& text) {
  Names lines;
  std::istringstream in(text);
  for (std::string line; std::getline(in, line);) lines.push_back(line + '\n');
  std::string sorted = lines[0];
  for (std::size_t at = 1; at < lines.size(); ++at) sorted += lines[at <= order.size() ? 1 + order[at - 1] : at];
  return sorted;
}

/// A list like `coef`, or with several classes one for each. The base class has `of_base`.
Json listed(const std::vector<Term>& terms, const Indices& order, double Term::* field, const Json& of_base,
            bool of_intercepts = false) {
  std::vector<Json> lists(terms.empty() ? 1 : terms.back().output + 1, Json::array());
  for (const Index at : order) {
    if ((terms[at].column < 0) == of_intercepts) lists[terms[at].output].push_back(terms[at].*field);
  }
  if (lists.size() > 1) lists[0] = std::vector<Json>(lists[1].size(), of_base);
  for (Json& list : lists) list = of_intercepts ? Json(list.at(0)) : list;
  return lists.size() > 1 ? Json(lists) : lists[0];
}

void add_tests(const rl::CoefficientTable& summary, const Problem& problem, Fitted& fitted) {
  fitted.keys["tests"] = Json::array();
  std::string text;
  const auto terms_of = [&](const Indices& columns) {
    Names names;
    for (const Term& term : summary.terms()) {
      if (std::ranges::binary_search(columns, term.column)) names.push_back(term.name);
    }
    return names;
  };
  for (const auto& [name, columns, interactions] : problem.factors) {
    const Names names = terms_of(columns);
    if (names.empty()) continue;
    const rl::JointTest test = summary.test_main_effect(names, terms_of(interactions));
    fitted.keys["tests"].push_back(
        {{"name", name}, {"statistic", test.statistic}, {"freedom", std::ssize(names)}, {"p_value", test.p_value}});
    if (names.size() > 1) text += concat("Test of ", printable(name), ": ", (std::ostringstream() << test).str(), "\n");
  }
  if (!text.empty()) fitted.table += "\n" + text;
}

void add_ratios(const rl::CoefficientTable& summary, const Indices& order, const Flags& flags, Fitted& fitted) {
  const std::vector<Term> ratios = summary.ratios();
  fitted.keys["ratios"] = listed(ratios, order, &Term::estimate, 1);
  if (flags.model == "cox" && !flags.is_additive()) return;  // its summary has them
  int width = 0;
  for (const Term& term : ratios) width = std::max(width, static_cast<int>(term.name.size()));
  const char* kind = flags.model == "cox"                          ? "hazard ratio"
                     : !flags.has_log_link()                       ? "odds ratio"
                     : contains({"gamma", "tweedie"}, flags.model) ? "mean ratio"
                                                                   : "rate ratio";
  std::string text;
  for (const Index at : order) {
    const Term& term = ratios[at];
    // A column in small units has a ratio very near 1.
    const int digits = static_cast<int>(std::fmin(std::fmax(3 - std::log10(term.upper / term.lower - 1), 5.0), 10.0));
    if (term.column >= 0)
      text += formatted("%-*s%13.*g%13.*g%13.*g\n", width, printable(term.name).c_str(), digits, term.estimate, digits,
                        term.lower, digits, term.upper);
  }
  if (!text.empty()) fitted.table += formatted("\n%*s%13s%26s\n", width, "", kind, "95% interval") + text;
}

void add_marginal_effects(const rl::CoefficientTable& summary, const Problem& problem, Fitted& fitted) {
  const rl::UpdateOptions rows{.weights = problem.options.weights, .offset = problem.options.offset};
  const rl::CoefficientTable effects =
      std::visit([&](const auto& X) { return summary.marginal_effects(X, rows); }, problem.X);
  const Indices order = in_order_of_file(effects.terms(), problem);
  fitted.keys["marginal_effects"] = listed(effects.terms(), order, &Term::estimate, 0);
  fitted.keys["marginal_effect_errors"] = listed(effects.terms(), order, &Term::standard_error, 0);
  if (order.empty()) return;
  fitted.table += "\nAverage marginal effects\n" + with_terms_in(order, (std::ostringstream() << effects).str());
}

std::string kind_of_errors(const Flags& flags, const Problem& problem) {
  if (flags.is_newey_west()) return "The standard errors are Newey and West's.\n";
  if (flags.cluster.empty()) {
    if (flags.errors.empty() || flags.errors == "classical") return "";
    return concat("The standard errors are robust (",
                  flags.errors != "robust" ? flags.errors
                  : flags.model == "cox"   ? "hc0"
                                           : "hc1",
                  ").\n");
  }
  const Eigen::VectorXi& second = problem.options.second_groups;
  return concat("The standard errors are clustered by ", some_in_quotes(problem.cluster_names), ", with ",
                problem.options.groups.maxCoeff() + 1, second.size() > 0 ? concat(" and ", second.maxCoeff() + 1) : "",
                " clusters.\n");
}

}  // namespace

void add_summary(const rl::CoefficientTable& summary, const std::string& text, const Flags& flags, Problem& problem,
                 Fitted& fitted) {
  const std::vector<Term>& terms = summary.terms();
  std::set<Index> with_terms;
  for (const Term& term : terms) with_terms.insert(term.column);
  std::erase_if(problem.listed, [&](Index j) { return !with_terms.contains(j); });
  const Indices order = in_order_of_file(terms, problem);
  for (const Index at : order) {
    if (terms[at].column >= 0 && terms[at].output == 0) fitted.terms.push_back(terms[at]);
  }
  fitted.table = with_terms_in(order, text);
  if (!flags.absorb.empty()) fitted.table += printable("Absorbed: " + some_in_quotes(problem.absorbed_names)) + '\n';
  fitted.table += kind_of_errors(flags, problem);

  Json& keys = fitted.keys;
  keys["standard_errors"] = listed(terms, order, &Term::standard_error, 0);
  keys["p_values"] = listed(terms, order, &Term::p_value, nullptr);
  for (const Term& term : terms) {
    if (term.column < 0 && !flags.has_intercept()) keys["threshold_standard_errors"].push_back(term.standard_error);
  }
  if (with_terms.contains(-1) && flags.has_intercept())
    keys["intercept_standard_error"] = listed(terms, order, &Term::standard_error, 0, true);
  keys["left_out"] = summary.left_out();
  if (std::isfinite(summary.log_likelihood()))
    keys.update({{"log_likelihood", summary.log_likelihood()}, {"aic", summary.aic()}});
  add_tests(summary, problem, fitted);
  if (flags.has_log_link() || flags.model == "cox" || (is_classifier(flags.model) && flags.model != "probit"))
    add_ratios(summary, order, flags, fitted);
  if (flags.marginal_effects) add_marginal_effects(summary, problem, fitted);
}

}  // namespace cli
