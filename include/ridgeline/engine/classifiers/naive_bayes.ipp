#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/class_sums.hpp>
#include <ridgeline/engine/classifiers/generative.hpp>

namespace ridgeline::detail {

/// What a naive Bayes estimate knows of one feature in one class.
struct FeatureSum {
  double sum;           ///< of the feature over the class
  double rows;          ///< the class's weight
  double overall_mean;  ///< of the feature over all classes
  double class_sum;     ///< of all features over the class
  double features;
};

/// The log-density of x is `slope * x - log_partition`, up to a term that is the same for all classes.
struct NaturalParameter {
  double slope;
  double log_partition;
};

inline NaturalParameter natural_parameter(const NaiveBayesSettings& settings, const FeatureSum& f) {
  const double smoothing = settings.smoothing;
  if (settings.distribution == Distribution::binomial) {
    const double successes = f.sum + smoothing;
    constexpr double rounding = 1e-13;  // of two sums of the same weights
    const double missed = settings.trials * f.rows - f.sum;
    const double failures = (missed > rounding * f.sum ? missed : 0.0) + smoothing;
    return {std::log(successes / failures), settings.trials * std::log1p(successes / failures)};
  }
  if (settings.distribution == Distribution::multinomial)
    return {std::log((f.sum + smoothing) / (f.class_sum + smoothing * f.features)), 0};
  const double mean = (f.sum + smoothing * f.overall_mean) / (f.rows + smoothing);
  if (settings.distribution == Distribution::poisson) return {std::log(mean), mean};
  return {-1 / mean, std::log(mean)};
}

RIDGELINE_INLINE void check_all_seen(const Vector& totals) {
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] == 0) reject("class number ", k, " has had no row yet");
  }
}

RIDGELINE_INLINE ClassSums::ClassSums(const NaiveBayesSettings& settings, Index features, Index classes)
    : settings_(settings), sums_(Matrix::Zero(features, classes)), totals_(Vector::Zero(classes)) {
  check_nonnegative("smoothing", settings.smoothing);
  if (settings.distribution == Distribution::binomial) {
    check_at_least("trials", settings.trials, 1);
    highest_ = settings.trials;
  }
}

RIDGELINE_INLINE void ClassSums::add(const Rows& rows, const Vector& codes, const Vector& weights, IndexSet names) {
  Vector buffer;
  for (Index i = 0; i < codes.size(); ++i) {
    rows.row(i, buffer).for_each([&](Index j, double x) {
      if (x < 0 || x > highest_)
        reject(at_entry("X", names[i], j), " is ", x, ", outside this model's [0, ", highest_, "]");
    });
  }
  for (Index i = 0; i < codes.size(); ++i)
    rows.row(i, buffer).add_to(weights[i], &sums_(0, static_cast<Index>(codes[i])));
  totals_ += class_totals(codes, weights, totals_.size());
}

RIDGELINE_INLINE Solution ClassSums::solution() const {
  check_all_seen(totals_);
  const Index p = sums_.rows();
  const Index classes = sums_.cols();
  const Vector means = sums_.rowwise().sum() / totals_.sum();
  const Vector class_sums = sums_.colwise().sum();
  Matrix W = Matrix::Zero(p + 1, classes);
  std::vector<NaturalParameter> terms(classes);
  for (Index j = 0; j < p; ++j) {
    bool differs = false;  // a feature that is degenerate in the same way in every class says nothing
    for (Index k = 0; k < classes; ++k) {
      terms[k] =
          natural_parameter(settings_, {sums_(j, k), totals_[k], means[j], class_sums[k], static_cast<double>(p)});
      differs = differs || !std::isinf(terms[k].slope) || terms[k].slope != terms[0].slope;
    }
    for (Index k = 0; differs && k < classes; ++k) {
      if (!std::isfinite(terms[k].slope)) {
        reject(at_column(j), " never varies in class number ", k, ", so its estimate is infinite: give smoothing > 0");
      }
      W(j, k) = terms[k].slope;
      W(p, k) -= terms[k].log_partition;
    }
  }
  add_log_priors(W, settings_.class_priors, totals_);
  return {std::move(W), {.status = Status::converged, .optimality = 0, .solver = "closed form"}};
}

RIDGELINE_INLINE std::string ClassSums::kind() const {
  return concat("naive Bayes, with a slope of ",
                static_cast<float>(natural_parameter({settings_.distribution}, {1, 5, 2, 7, 3}).slope));
}

RIDGELINE_INLINE Solution solve_naive_bayes(const NaiveBayesSettings& settings, const Design& design,
                                            const Vector& codes, Index classes, const Vector& weights,
                                            const Start& start) {
  checked_start(start, design.features(), classes);
  check_class_memory(classes, design.rows(), 1.5, design.features(), 5);
  ClassSums sums(settings, design.features(), classes);
  sums.add(design, codes, gather(weights, design.kept_rows()), design.kept_rows());
  Solution solution = sums.solution();
  solution.report.objective = mean_log_loss(design, codes, solution.parameters);
  return solution;
}

}  // namespace ridgeline::detail
