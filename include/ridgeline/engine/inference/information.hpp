#pragma once

#include <ridgeline/engine/family.hpp>
#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <ridgeline/inference/standard_errors.hpp>

namespace ridgeline::detail {

inline Eigen::ArrayXd means_at(Link link, const Eigen::ArrayXd& scores) {
  if (link == Link::logistic) return sigmoid(scores);
  if (link == Link::probit) return scores.unaryExpr([](double z) { return mean_at(Link::probit, z); });
  return link == Link::log ? Eigen::ArrayXd(scores.exp()) : scores;
}

inline Eigen::ArrayXd slopes_of_mean(Link link, const Eigen::ArrayXd& scores) {
  if (link == Link::logistic) return sigmoid_slope(scores);
  if (link == Link::probit) return (-scores.square() / 2).exp() * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  return link == Link::log ? Eigen::ArrayXd(scores.exp()) : Eigen::ArrayXd::Ones(scores.size());
}

/// That of two classes under the probit link, in a form that keeps its digits at any score.
inline Eigen::ArrayXd probit_information(const Eigen::ArrayXd& scores) {
  return scores.unaryExpr([](double z) { return log_normal_slopes(z)[0] * log_normal_slopes(-z)[0]; });
}

/// The expected curvature of a row of weight 1: the squared slope of its mean, over its variance.
inline Eigen::ArrayXd expected_information(const Family& family, const Eigen::ArrayXd& scores) {
  const Link link = family.properties().link;
  const Eigen::ArrayXd slopes = slopes_of_mean(link, scores);
  if (family.classifies()) return link == Link::probit ? probit_information(scores) : slopes;
  const Eigen::ArrayXd deviations = family.loss->deviation(means_at(link, scores));
  return (deviations > 0).select(slopes / deviations, 0.0).square();
}

/// Pearson's test of a dispersion of 1 against a larger one, for a setting that is left out.
inline bool is_overdispersed(double pearson, double freedom) {
  constexpr double level = 0.001;
  return freedom > 0 && chi_square_tail(pearson, freedom) < level;
}

/// Classes, events, and shares that are all 0 or 1, cannot vary more than their means imply.
inline bool is_binary(const Family& family, const Vector& targets) {
  return family.classifies() || family.properties().is_coupled ||
         (family.properties().link == Link::logistic && (targets.array() == 0 || targets.array() == 1).all());
}

/// As in R: the dispersion of a loss that has one is the mean deviance, and only the squared loss takes a weight for a
/// precision. NaN if the loss gives no likelihood.
inline double log_likelihood_of(const Family& family, const Vector& targets, const Vector& weights, double deviance,
                                Weighting weighting) {
  if (family.classifies()) return -deviance / 2;
  if (!family.saturated) return std::nan("");
  const bool is_quadratic = family.properties().is_quadratic;
  const bool repeats = is_quadratic && weighting == Weighting::frequency;
  const double count = is_quadratic && !repeats ? static_cast<double>(targets.size()) : weights.sum();
  const double dispersion = family.has_dispersion ? deviance / count : 1.0;
  double sum = family.has_dispersion ? -count / 2 : -deviance / 2;
  for (Index i = 0; i < targets.size(); ++i)
    sum += repeats ? weights[i] * family.saturated(targets[i], 1, dispersion)
                   : family.saturated(targets[i], weights[i], dispersion);
  return sum;
}

inline UsedSetting used_weighting(FromData<Weighting> weighting) {
  return {.name = "weighting",
          .word = weighting == Weighting::frequency ? "frequency" : "precision",
          .source = weighting.is_given ? "given" : "assumed"};
}

/// `columns` describes that many.
inline void warn_of_left_out(const Warn& warn, const Message& columns, std::size_t count) {
  if (warn && count > 0)
    warn(compose("left out ", columns, ": ", count == 1 ? "it is" : "each is",
                 " constant, or explained by the other columns"));
}

inline UsedSetting used_dispersion(double dispersion, bool is_estimated) {
  return {.name = "dispersion", .values = {dispersion}, .source = is_estimated ? "by Pearson's statistic" : "assumed"};
}

}  // namespace ridgeline::detail
