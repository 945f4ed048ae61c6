#pragma once

#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/line.hpp>
#include <ridgeline/engine/solution.hpp>

namespace ridgeline::detail {

class Design;

enum class Distribution { binomial, multinomial, poisson, exponential };

/// Those of any of the naive Bayes estimators.
struct NaiveBayesSettings {
  Distribution distribution;
  double smoothing = 1;
  Vector class_priors{};
  int trials = 1;
};

void check_all_seen(const Vector& totals);

/// The sufficient statistics of the naive Bayes classifiers.
class ClassSums {
 public:
  ClassSums(const NaiveBayesSettings& settings, Index features, Index classes);

  /// Adds every row, or throws and adds none. `names` holds each row's number in the user's X.
  void add(const Rows& rows, const Vector& codes, const Vector& weights, IndexSet names);

  [[nodiscard]] Solution solution() const;

  /// What a learner's file calls it. The distributions differ in the slope that they give the same sums.
  [[nodiscard]] std::string kind() const;

  static void archive(auto& self, auto& archive) { archive("sums", self.sums_)("totals", self.totals_); }

 private:
  NaiveBayesSettings settings_;
  Matrix sums_;
  Vector totals_;
  double highest_ = infinity;
};

/// `weights` has an entry for each of the user's rows, and `codes` for each of the design's.
Solution solve_naive_bayes(const NaiveBayesSettings& settings, const Design& design, const Vector& codes, Index classes,
                           const Vector& weights, const Start& start);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/classifiers/naive_bayes.ipp>
#endif
