#pragma once

#include <ridgeline/classification/generative.hpp>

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

/// `estimate(settings, feature_sum)` for each naive Bayes estimator.
template <class Settings>
struct Family;

/// The sufficient statistics of the naive Bayes classifiers.
template <class Settings>
class ClassSums {
 public:
  ClassSums(const Settings& settings, Index features, Index classes)
      : settings_(settings), sums_(Matrix::Zero(features, classes)), totals_(Vector::Zero(classes)) {
    check_nonnegative("smoothing", settings.smoothing);
    if constexpr (requires { settings.trials; }) {
      check_at_least("trials", settings.trials, 1);
      highest_ = settings.trials;
    }
  }

  /// Adds every row, or throws and adds none. `names` holds each row's number in the user's X.
  void add(const Rows& rows, const Vector& codes, const Vector& weights, IndexSet names) {
    Vector buffer;
    for (Index i = 0; i < codes.size(); ++i) {
      rows.row(i, buffer).for_each([&](Index j, double x) {
        if (x < 0 || x > highest_)
          reject("X(", names[i], ", ", j, ") is ", x, ", outside this model's [0, ", highest_, "]");
      });
    }
    for (Index i = 0; i < codes.size(); ++i)
      rows.row(i, buffer).add_to(weights[i], &sums_(0, static_cast<Index>(codes[i])));
    totals_ += class_totals(codes, weights, totals_.size());
  }

  [[nodiscard]] Solution solution() const {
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
        terms[k] = Family<Settings>::estimate(
            settings_, {sums_(j, k), totals_[k], means[j], class_sums[k], static_cast<double>(p)});
        differs = differs || !std::isinf(terms[k].slope) || terms[k].slope != terms[0].slope;
      }
      for (Index k = 0; differs && k < classes; ++k) {
        if (!std::isfinite(terms[k].slope)) {
          reject(at_column(j), " never varies in class number ", k,
                 ", so its estimate is infinite: give smoothing > 0");
        }
        W(j, k) = terms[k].slope;
        W(p, k) -= terms[k].log_partition;
      }
    }
    add_log_priors(W, settings_.class_priors, totals_);
    return {std::move(W), {.status = Status::converged, .optimality = 0, .solver = "closed form"}};
  }

  static void archive(auto& self, auto& archive) { archive("sums", self.sums_)("totals", self.totals_); }

 private:
  Settings settings_;
  Matrix sums_;
  Vector totals_;
  double highest_ = infinity;
};

template <class Settings, DesignMatrix Data, Labels Y>
ClassifierOf<Data, Y> fit_naive_bayes(const Settings& settings, const Data& X, const Y& y, const FitOptions& options) {
  const auto count = [&](const std::shared_ptr<Design>& design, const Vector& codes, Index classes) {
    checked_start(options.start, design->features(), classes);
    ClassSums sums(settings, design->features(), classes);
    const Vector weights = gather(checked_weights(options.weights, X.rows()), design->kept_rows());
    sums.add(*design, codes, weights, design->kept_rows());
    Solution solution = sums.solution();
    solution.report.objective = mean_log_loss(*design, codes, solution.parameters);
    return solution;
  };
  return fit_classifier(X, y, true, Link::softmax, options, count);
}

}  // namespace ridgeline::detail
