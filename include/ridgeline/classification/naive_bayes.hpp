#pragma once

// Classifiers whose features are independent within a class. X must not be negative.
//
//     auto model = ridgeline::MultinomialNaiveBayes{}.fit(word_counts, labels);
//
// With `smoothing = 0` the estimates are by maximum likelihood, and with more they are the modes under
// conjugate priors. `class_priors` is in the order of `classes()`, up to a factor, or empty for the classes'
// frequencies. The report's objective is the mean log loss.

#include <ridgeline/classification/class_sums.hpp>

namespace ridgeline {

/// Each feature counts successes in some trials. With one trial it is Bernoulli: present or absent.
struct BinomialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  int trials = 1;
  /// Successes, and as many failures, added to each feature of each class.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(*this, X, y, options);
  }
};

/// A row counts draws, such as of words, from its class's distribution over the features.
struct MultinomialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Draws added to each feature of each class.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(*this, X, y, options);
  }
};

/// Each feature counts events that come at a rate.
struct PoissonNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Rows added to each class, at the features' overall means.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(*this, X, y, options);
  }
};

/// Each feature is a waiting time.
struct ExponentialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Rows added to each class, at the features' overall means.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(*this, X, y, options);
  }
};

namespace detail {

inline double smoothed_mean(double smoothing, const FeatureSum& f) {
  return (f.sum + smoothing * f.overall_mean) / (f.rows + smoothing);
}

template <>
struct Family<BinomialNaiveBayes> {
  static NaturalParameter estimate(const BinomialNaiveBayes& settings, const FeatureSum& f) {
    const double successes = f.sum + settings.smoothing;
    constexpr double rounding = 1e-13;  // of two sums of the same weights
    const double missed = settings.trials * f.rows - f.sum;
    const double failures = (missed > rounding * f.sum ? missed : 0.0) + settings.smoothing;
    return {std::log(successes / failures), settings.trials * std::log1p(successes / failures)};
  }
};

template <>
struct Family<MultinomialNaiveBayes> {
  static NaturalParameter estimate(const MultinomialNaiveBayes& settings, const FeatureSum& f) {
    return {std::log((f.sum + settings.smoothing) / (f.class_sum + settings.smoothing * f.features)), 0};
  }
};

template <>
struct Family<PoissonNaiveBayes> {
  static NaturalParameter estimate(const PoissonNaiveBayes& settings, const FeatureSum& f) {
    const double rate = smoothed_mean(settings.smoothing, f);
    return {std::log(rate), rate};
  }
};

template <>
struct Family<ExponentialNaiveBayes> {
  static NaturalParameter estimate(const ExponentialNaiveBayes& settings, const FeatureSum& f) {
    const double mean = smoothed_mean(settings.smoothing, f);
    return {-1 / mean, std::log(mean)};
  }
};

}  // namespace detail
}  // namespace ridgeline
