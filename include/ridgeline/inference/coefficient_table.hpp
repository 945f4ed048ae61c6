#pragma once

#include <ostream>
#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/table_parts.hpp>
#include <ridgeline/inference/joint_test.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/views/as_mixed.hpp>
#include <ridgeline/views/erased_response.hpp>

namespace ridgeline {

/// Estimates with their sampling covariance, and what follows from them. Every summary is one, and prints as a table.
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
    Eigen::Index column;  ///< of X, or -1 for an intercept or a threshold
    Eigen::Index output;  ///< under softmax, the position of its class; else 0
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

  /// As R's `logLik` and `AIC`. They are NaN for a model without a likelihood, such as Tweedie's.
  [[nodiscard]] double log_likelihood() const { return parts_.log_likelihood; }
  [[nodiscard]] double aic() const { return 2 * (parts_.parameters - parts_.log_likelihood); }

  /// Wald's test that these terms are all zero. The name of a categorical stands for all its terms: "zone" for
  /// "zone=north" and "zone=west".
  [[nodiscard]] JointTest test(const Names& names) const;
  [[nodiscard]] JointTest test(const char* name) const { return test(Names{name}); }
  /// The same for terms that are also part of these `interactions`, as in a fit without those. Unlike `test`, it does
  /// not depend on which levels are the bases.
  [[nodiscard]] JointTest test_main_effect(const Names& names, const Names& interactions) const;
  /// Wald's test of R w = q, where w has the estimates of `terms()`.
  [[nodiscard]] JointTest test(const Eigen::MatrixXd& R, const Eigen::VectorXd& q) const;

  /// The terms with the exponentials of their estimates and intervals: rate or hazard ratios under the log link, and
  /// odds ratios under the logistic one. Their tests are against 1.
  [[nodiscard]] std::vector<Term> ratios() const;

  /// For each term but the intercept, how much a unit of its column adds to the mean, on average over the rows of X.
  /// For a level of a `MixedMatrix`'s categorical, it is the difference from the base. The errors are by the delta
  /// method.
  template <DesignMatrix Data>
  [[nodiscard]] CoefficientTable marginal_effects(const Data& X, const UpdateOptions& options = {}) const {
    return average_effects(detail::as_mixed(X), options);
  }

  /// For each fitted row, as `Influence` describes them. A row of weight zero has zeros. They throw if the model cannot
  /// give them.
  [[nodiscard]] Eigen::VectorXd residuals() const { return of_rows(&Influence::residuals, "residuals"); }
  [[nodiscard]] Eigen::VectorXd leverage() const { return of_rows(&Influence::leverage, "leverages"); }
  [[nodiscard]] Eigen::VectorXd cooks_distance() const {
    return of_rows(&Influence::cooks_distance, "Cook's distances");
  }

  friend std::ostream& operator<<(std::ostream& out, const CoefficientTable& table);

 protected:
  explicit CoefficientTable(detail::TableParts parts);

  [[nodiscard]] const detail::TableParts& parts() const { return parts_; }

  /// The lines that every summary ends with: the likelihood, the settings, and any failure of the fit.
  void print_ending(std::ostream& out, Status status) const;

 private:
  friend detail::Access;

  [[nodiscard]] const detail::TableParts& state() const { return parts_; }

  [[nodiscard]] CoefficientTable average_effects(const MixedMatrix& X, const UpdateOptions& options) const;
  [[nodiscard]] Eigen::VectorXd of_rows(Eigen::VectorXd Influence::* list, const char* what) const;

  detail::TableParts parts_;
  std::vector<Term> terms_;
  detail::Indices rows_;  // of the estimates, for each term
};

namespace detail {

/// The line under a classifier's table, which says what its scores are.
std::string caption_of_scores(Link link, const std::vector<ClassName>& classes);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/coefficient_table.ipp>
#include <ridgeline/engine/inference/marginal_effects.ipp>
#include <ridgeline/engine/inference/table_tests.ipp>
#endif
