#pragma once

#include <ostream>
#include <ridgeline/core/report.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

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

  [[nodiscard]] Term term(std::string_view name) const;

  /// In the order of `terms()`.
  [[nodiscard]] Eigen::MatrixXd covariance() const;

  /// What was estimated or assumed, as in the report of the model.
  [[nodiscard]] std::vector<UsedSetting> settings() const { return settings_; }

  friend std::ostream& operator<<(std::ostream& out, const CoefficientTable& table);

 private:
  friend detail::Access;
  friend class LeastSquaresSummary;

  /// `estimates` holds the coefficients and then the intercept, or zero in its place. `freedom` is infinite for z.
  CoefficientTable(LinearPosterior estimates, const Names& names, bool has_intercept, double freedom, double level,
                   std::vector<UsedSetting> settings);

  LinearPosterior estimates_;
  double freedom_;
  double level_;
  std::vector<UsedSetting> settings_;
  std::vector<Term> terms_;
  detail::Indices rows_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/coefficient_table.ipp>
#endif
