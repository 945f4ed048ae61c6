#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/inference/influence.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

/// What a `CoefficientTable` is made from.
struct TableParts {
  /// Those of the terms, and then the intercept or zero in its place.
  LinearPosterior estimates{};
  Names names{};
  Indices columns{};  ///< of X, for each term
  Indices outputs{};  ///< likewise; empty if a row has one score
  bool has_intercept = true;
  double freedom = infinity;      ///< of the tests, which are z if it is infinite
  double most_tested = infinity;  ///< the rank that the covariance can have
  double level = 0.95;
  std::vector<UsedSetting> settings{};
  Names left_out{};
  Link link = Link::none;
  double log_likelihood = std::numeric_limits<double>::quiet_NaN();
  double parameters = 0;  ///< for the AIC
  std::shared_ptr<const Influence> influence{};

  bool has_mean = true;  ///< It predicts one.
  /// For marginal effects, and empty if there are none. The scores of some rows, with an offset.
  std::function<Vector(const MixedMatrix&, const Vector&)> scores{};
  /// The error of a weighted sum of their scores, as a row like those of the root of `estimates`.
  std::function<Vector(const MixedMatrix&, const Vector&)> spread{};
};

}  // namespace ridgeline::detail
