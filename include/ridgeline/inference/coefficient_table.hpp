#pragma once

#include <charconv>
#include <ostream>
#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

namespace detail {

/// With `digits` significant digits, padded on the left, whatever the locale.
inline std::string padded(double value, int digits, std::size_t width = 0) {
  std::array<char, 32> buffer{};
  char* end =
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, std::chars_format::general, digits).ptr;
  const std::string text = std::isnan(value) ? "undefined" : std::string(buffer.data(), end);
  return std::string(width - std::min(width, text.size()), ' ') + text;
}

/// The same for a p-value, which is a bound where it would underflow.
inline std::string padded_p(double p, std::size_t width = 0) {
  constexpr double least = 1e-300;
  return p < least ? std::string(width - std::min<std::size_t>(width, 7), ' ') + "<1e-300" : padded(p, 3, width);
}

}  // namespace detail

/// Estimates with their sampling covariance. It prints as a table.
class CoefficientTable {
 public:
  /// One coefficient, its test against zero, and its confidence interval.
  struct Term {
    std::string name;
    double estimate;
    double standard_error;
    double statistic;  ///< t or z
    double p_value;    ///< two-sided
    double lower;
    double upper;
  };

  /// The intercept comes first, if there is one.
  [[nodiscard]] const std::vector<Term>& terms() const& { return terms_; }
  [[nodiscard]] std::vector<Term> terms() && { return std::move(terms_); }

  [[nodiscard]] Term term(std::string_view name) const {
    const auto found = std::find_if(terms_.begin(), terms_.end(), [&](const Term& one) { return one.name == name; });
    if (found == terms_.end()) detail::reject("there is no term \"", name, "\"");
    return *found;
  }

  /// In the order of `terms()`.
  [[nodiscard]] Eigen::MatrixXd covariance() const {
    return detail::gather_rows(detail::gather_rows(estimates_.covariance(), rows_).transpose(), rows_);
  }

  friend std::ostream& operator<<(std::ostream& out, const CoefficientTable& table) {
    using detail::padded;
    const auto characters = [](const std::string& name) {
      return std::count_if(name.begin(), name.end(), [](unsigned char byte) { return (byte & 0xC0U) != 0x80; });
    };
    std::ptrdiff_t width = 0;
    for (const Term& term : table.terms_) width = std::max(width, characters(term.name));
    out << std::string(width, ' ') << "     estimate   std. error          "
        << (table.freedom_ < detail::infinity ? 't' : 'z') << "    p-value" << padded(100 * table.level_, 6, 16)
        << "% interval\n";
    for (const Term& term : table.terms_) {
      out << term.name << std::string(width - characters(term.name), ' ') << padded(term.estimate, 6, 13)
          << padded(term.standard_error, 4, 13) << padded(term.statistic, 4, 11) << detail::padded_p(term.p_value, 11)
          << padded(term.lower, 5, 13) << padded(term.upper, 5, 13) << '\n';
    }
    return out;
  }

 private:
  friend detail::Access;
  friend class LeastSquaresSummary;

  /// `estimates` holds the coefficients and then the intercept, or zero in its place. `freedom` is infinite for z.
  CoefficientTable(LinearPosterior estimates, const Names& names, bool has_intercept, double freedom, double level)
      : estimates_(std::move(estimates)), freedom_(freedom), level_(level) {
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

  LinearPosterior estimates_;
  double freedom_;
  double level_;
  std::vector<Term> terms_;
  detail::Indices rows_;
};

}  // namespace ridgeline
