#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <ridgeline/inference/coefficient_table.hpp>

namespace ridgeline {

RIDGELINE_INLINE CoefficientTable::Term CoefficientTable::term(std::string_view name) const {
  const auto found = std::find_if(terms_.begin(), terms_.end(), [&](const Term& one) { return one.name == name; });
  if (found == terms_.end()) detail::reject("there is no term \"", name, "\"");
  return *found;
}

RIDGELINE_INLINE Eigen::MatrixXd CoefficientTable::covariance() const {
  return detail::gather_rows(detail::gather_rows(parts_.estimates.covariance(), rows_).transpose(), rows_);
}

RIDGELINE_INLINE CoefficientTable::CoefficientTable(detail::TableParts parts) : parts_(std::move(parts)) {
  const double critical = detail::critical_value(parts_.level, parts_.freedom);
  const Eigen::Index p = std::ssize(parts_.names);
  for (Eigen::Index place = parts_.has_intercept ? 0 : 1; place <= p; ++place) {
    const Eigen::Index j = place == 0 ? p : place - 1;
    const double value = parts_.estimates.mean()[j];
    const double error = detail::Vector(parts_.estimates.root().row(j)).stableNorm();  // its square may overflow
    terms_.push_back({j == p ? "(intercept)" : parts_.names[j], value, error, value / error,
                      detail::two_tails(value / error, parts_.freedom), value - critical * error,
                      value + critical * error, j == p ? -1 : parts_.columns[j],
                      parts_.outputs.empty() ? 0 : parts_.outputs[j]});
    rows_.push_back(j);
  }
}

RIDGELINE_INLINE std::vector<CoefficientTable::Term> CoefficientTable::ratios() const {
  if (parts_.link == Link::none || parts_.link == Link::probit)
    detail::reject("ratios need a log or a logistic link, and this model has none");
  std::vector<Term> all = terms_;
  for (Term& one : all) {
    for (double* value : {&one.estimate, &one.lower, &one.upper}) *value = std::exp(*value);
    one.standard_error *= one.estimate;
  }
  return all;
}

RIDGELINE_INLINE Eigen::VectorXd CoefficientTable::of_rows(Eigen::VectorXd Influence::* list, const char* what) const {
  if (!parts_.influence)
    detail::reject("this summary has no ", what, ": a saved model keeps no rows, and nor does one of several classes");
  if (((*parts_.influence).*list).size() == 0)
    detail::reject("absorbed effects, quantiles and hazards leave the ", what, " unknown");
  return (*parts_.influence).*list;
}

RIDGELINE_INLINE void CoefficientTable::print_ending(std::ostream& out, Status status) const {
  if (std::isfinite(log_likelihood()))
    out << "Log likelihood " << detail::padded(log_likelihood(), 7) << ", AIC " << detail::padded(aic(), 7) << '\n';
  for (const UsedSetting& setting : parts_.settings) out << setting << '\n';
  if (status != Status::converged) out << "The fit ended as " << status << ", so these figures may be wrong\n";
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const CoefficientTable& table) {
  using namespace detail;
  const TableParts& parts = table.parts_;
  NameColumn names;
  for (const auto& term : table.terms_) names.widen(term.name);
  out << names("") << "     estimate   std. error          " << (parts.freedom < infinity ? 't' : 'z') << "    p-value"
      << padded(100 * parts.level, 6, 16) << "% interval\n";
  for (const auto& term : table.terms_) {
    out << names(term.name) << padded(term.estimate, 6, 13) << padded(term.standard_error, 4, 13)
        << padded(term.statistic, 4, 11) << padded_p(term.p_value, 11) << padded(term.lower, 5, 13)
        << padded(term.upper, 5, 13) << '\n';
  }
  if (!parts.left_out.empty()) {
    constexpr std::size_t most = 20;
    out << "Left out, as constant or explained by the others: "
        << printable(describe_columns(identity_order(std::ssize(parts.left_out)), parts.left_out, most).text()) << '\n';
  }
  return out;
}

RIDGELINE_INLINE std::string detail::caption_of_scores(Link link, const std::vector<ClassName>& classes) {
  if (classes.empty()) return {};
  if (link == Link::ordinal) return "Log odds of a higher class against a lower one\n";
  if (link == Link::softmax) return concat("Log odds of each class against ", classes[0].text, "\n");
  return concat(link == Link::probit ? "Probits of " : "Log odds of ", classes[1].text, "\n");
}

}  // namespace ridgeline
