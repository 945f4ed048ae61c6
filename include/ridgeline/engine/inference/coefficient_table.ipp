#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/coefficient_table.hpp>

namespace ridgeline {

RIDGELINE_INLINE CoefficientTable::Term CoefficientTable::term(std::string_view name) const {
  const auto found = std::find_if(terms_.begin(), terms_.end(), [&](const Term& one) { return one.name == name; });
  if (found == terms_.end()) detail::reject("there is no term \"", name, "\"");
  return *found;
}

RIDGELINE_INLINE Eigen::MatrixXd CoefficientTable::covariance() const {
  return detail::gather_rows(detail::gather_rows(estimates_.covariance(), rows_).transpose(), rows_);
}

RIDGELINE_INLINE CoefficientTable::CoefficientTable(LinearPosterior estimates, const Names& names, bool has_intercept,
                                                    double freedom, double level, std::vector<UsedSetting> settings)
    : estimates_(std::move(estimates)), freedom_(freedom), level_(level), settings_(std::move(settings)) {
  const double critical = detail::critical_value(level, freedom);
  const Eigen::Index p = std::ssize(names);
  for (Eigen::Index place = has_intercept ? 0 : 1; place <= p; ++place) {
    const Eigen::Index j = place == 0 ? p : place - 1;
    const double value = estimates_.mean()[j];
    const double error = detail::Vector(estimates_.root().row(j)).stableNorm();  // its square may overflow
    terms_.push_back({j == p ? "(intercept)" : names[j], value, error, value / error,
                      detail::two_tails(value / error, freedom), value - critical * error, value + critical * error});
    rows_.push_back(j);
  }
}

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const CoefficientTable& table) {
  using detail::padded;
  const auto characters = [](const std::string& name) {
    return std::count_if(name.begin(), name.end(), [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
  };
  std::ptrdiff_t width = 0;
  for (const auto& term : table.terms_) width = std::max(width, characters(term.name));
  out << std::string(width, ' ') << "     estimate   std. error          "
      << (table.freedom_ < detail::infinity ? 't' : 'z') << "    p-value" << padded(100 * table.level_, 6, 16)
      << "% interval\n";
  for (const auto& term : table.terms_) {
    out << detail::printable(term.name) << std::string(width - characters(term.name), ' ')
        << padded(term.estimate, 6, 13) << padded(term.standard_error, 4, 13) << padded(term.statistic, 4, 11)
        << detail::padded_p(term.p_value, 11) << padded(term.lower, 5, 13) << padded(term.upper, 5, 13) << '\n';
  }
  return out;
}

}  // namespace ridgeline
