#pragma once

#include <ostream>
#include <ridgeline/core/report.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

namespace detail {

/// What a `CoefficientTable` is made from.
struct TableParts {
  /// Those of the terms, and then the intercept or zero in its place.
  LinearPosterior estimates{};
  Names names{};
  Indices columns{};  ///< of X, for each term
  bool has_intercept = true;
  double freedom = infinity;  ///< of the tests, which are z if it is infinite
  double level = 0.95;
  std::vector<UsedSetting> settings{};
  Names left_out{};
};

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
    Eigen::Index column;  ///< of X, or -1 for the intercept
  };

  CoefficientTable() = default;

  /// The intercept comes first, if there is one.
  [[nodiscard]] const std::vector<Term>& terms() const& { return terms_; }
  [[nodiscard]] std::vector<Term> terms() && { return std::move(terms_); }

  [[nodiscard]] Term term(std::string_view name) const;

  /// In the order of `terms()`.
  [[nodiscard]] Eigen::MatrixXd covariance() const;

  /// What was estimated or assumed, as in the report of the model.
  [[nodiscard]] std::vector<UsedSetting> settings() const { return parts_.settings; }

  /// The columns that have no term, because they are constant or the others explain them. Their coefficients are zero.
  [[nodiscard]] Names left_out() const { return parts_.left_out; }

  friend std::ostream& operator<<(std::ostream& out, const CoefficientTable& table);

 protected:
  explicit CoefficientTable(detail::TableParts parts);

  [[nodiscard]] const detail::TableParts& parts() const { return parts_; }

 private:
  friend detail::Access;

  [[nodiscard]] const detail::TableParts& state() const { return parts_; }

  detail::TableParts parts_;
  std::vector<Term> terms_;
  detail::Indices rows_;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/coefficient_table.ipp>
#endif
