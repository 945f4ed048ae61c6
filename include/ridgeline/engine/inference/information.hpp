#pragma once

#include <ridgeline/engine/family.hpp>
#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/engine/warnings.hpp>
#include <ridgeline/inference/standard_errors.hpp>

namespace ridgeline::detail {

inline Eigen::ArrayXd means_at(Link link, const Eigen::ArrayXd& scores) {
  if (link == Link::logistic) return sigmoid(scores);
  return link == Link::log ? Eigen::ArrayXd(scores.exp()) : scores;
}

inline Eigen::ArrayXd slopes_of_mean(Link link, const Eigen::ArrayXd& scores) {
  if (link == Link::logistic) return sigmoid_slope(scores);
  return link == Link::log ? Eigen::ArrayXd(scores.exp()) : Eigen::ArrayXd::Ones(scores.size());
}

/// The expected curvature of a row of weight 1: the squared slope of its mean, over its variance.
inline Eigen::ArrayXd expected_information(const Family& family, const Eigen::ArrayXd& scores) {
  const Link link = family.properties().link;
  const Eigen::ArrayXd slopes = slopes_of_mean(link, scores);
  if (!family.variance) return slopes;
  const Eigen::ArrayXd deviations = family.variance(means_at(link, scores)).sqrt();
  return (deviations > 0).select(slopes / deviations, 0.0).square();
}

/// Pearson's test of a dispersion of 1 against a larger one, for a setting that is left out.
inline bool is_overdispersed(double pearson, double freedom) {
  constexpr double level = 0.001;
  return freedom > 0 && chi_square_tail(pearson, freedom) < level;
}

/// Classes, and shares that are all 0 or 1, cannot vary more than their means imply.
inline bool is_binary(const Family& family, const Vector& targets) {
  return !family.variance ||
         (family.properties().link == Link::logistic && (targets.array() == 0 || targets.array() == 1).all());
}

inline UsedSetting used_weighting(FromData<Weighting> weighting) {
  return {.name = "weighting",
          .word = weighting == Weighting::frequency ? "frequency" : "precision",
          .source = weighting.is_given ? "given" : "assumed"};
}

/// `columns` describes that many.
inline void warn_of_left_out(const Warn& warn, const Message& columns, std::size_t count) {
  if (warn && count > 0)
    warn(compose(columns, count == 1 ? " is" : " are", " constant or explained by the other columns, and left out"));
}

inline UsedSetting used_dispersion(double dispersion, bool is_estimated) {
  return {.name = "dispersion", .values = {dispersion}, .source = is_estimated ? "by Pearson's statistic" : "assumed"};
}

}  // namespace ridgeline::detail
