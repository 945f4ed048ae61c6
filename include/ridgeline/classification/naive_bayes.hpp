#pragma once

// Classifiers whose features are independent within a class. X must not be negative.
//
//     auto model = ridgeline::MultinomialNaiveBayes{}.fit(word_counts, labels);
//
// With `smoothing = 0` the estimates are by maximum likelihood, and with more they are the modes under
// conjugate priors. `class_priors` is in the order of `classes()`, up to a factor, or empty for the classes'
// frequencies. The report's objective is the mean log loss.

#include <ridgeline/engine/class_sums.hpp>
#include <ridgeline/general/fit.hpp>

namespace ridgeline {

namespace detail {

template <DesignMatrix Data, Labels Y>
ClassifierOf<Data, Y> fit_naive_bayes(const NaiveBayesSettings& settings, const Data& X, const Y& y,
                                      const FitOptions& options) {
  const auto count = [&](const std::shared_ptr<Design>& design, const Vector& codes, Index classes) {
    return solve_naive_bayes(settings, *design, codes, classes, checked_weights(options.weights, X.rows()),
                             options.start);
  };
  return fit_classifier(X, y, true, Link::softmax, options, count);
}

}  // namespace detail

/// Each feature counts successes in some trials. With one trial it is Bernoulli: present or absent.
struct BinomialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  int trials = 1;
  /// Successes, and as many failures, added to each feature of each class.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  static void list_settings(auto& self, auto& list) {
    list("trials", self.trials)("smoothing", self.smoothing)("class_priors", self.class_priors);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(naive_bayes_settings(*this), X, y, options);
  }

 private:
  friend detail::NaiveBayesSettings naive_bayes_settings(const BinomialNaiveBayes& e) {
    return {detail::Distribution::binomial, e.smoothing, e.class_priors, e.trials};
  }
};

/// A row counts draws, such as of words, from its class's distribution over the features.
struct MultinomialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Draws added to each feature of each class.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  static void list_settings(auto& self, auto& list) {
    list("smoothing", self.smoothing)("class_priors", self.class_priors);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(naive_bayes_settings(*this), X, y, options);
  }

 private:
  friend detail::NaiveBayesSettings naive_bayes_settings(const MultinomialNaiveBayes& e) {
    return {detail::Distribution::multinomial, e.smoothing, e.class_priors};
  }
};

/// Each feature counts events that come at a rate.
struct PoissonNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Rows added to each class, at the features' overall means.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  static void list_settings(auto& self, auto& list) {
    list("smoothing", self.smoothing)("class_priors", self.class_priors);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(naive_bayes_settings(*this), X, y, options);
  }

 private:
  friend detail::NaiveBayesSettings naive_bayes_settings(const PoissonNaiveBayes& e) {
    return {detail::Distribution::poisson, e.smoothing, e.class_priors};
  }
};

/// Each feature is a waiting time.
struct ExponentialNaiveBayes {
  [[no_unique_address]] detail::ByName by_name{};
  /// Rows added to each class, at the features' overall means.
  double smoothing = 1;
  Eigen::VectorXd class_priors{};

  static void list_settings(auto& self, auto& list) {
    list("smoothing", self.smoothing)("class_priors", self.class_priors);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_naive_bayes(naive_bayes_settings(*this), X, y, options);
  }

 private:
  friend detail::NaiveBayesSettings naive_bayes_settings(const ExponentialNaiveBayes& e) {
    return {detail::Distribution::exponential, e.smoothing, e.class_priors};
  }
};

}  // namespace ridgeline
