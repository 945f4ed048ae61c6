#pragma once

#include <ridgeline/engine/discriminant.hpp>
#include <ridgeline/general/fit.hpp>

namespace ridgeline {
/// Linear discriminant analysis: Gaussian classes with one covariance, (within-class scatter + lambda I) / S,
/// where S is the sum of the weights.
///
///     auto model = ridgeline::LinearDiscriminant{}.fit(X, labels);
///
/// Where some direction parts the classes and has no spread within them, as with more columns than rows, the
/// likelihood is unbounded and the status is `separable`. The report's objective is the mean log loss.
struct LinearDiscriminant {
  [[no_unique_address]] detail::ByName by_name{};
  /// Zero is maximum likelihood, and more is the mode under a prior on the covariance.
  double lambda = 0;
  /// In the order of `classes()`, up to a factor; empty for the classes' frequencies.
  Eigen::VectorXd class_priors{};

  static void list_settings(auto& self, auto& list) { list("lambda", self.lambda)("class_priors", self.class_priors); }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    check_nonnegative("lambda", lambda);
    const auto discriminate = [&](const std::shared_ptr<Design>& design, const Vector& codes, Index classes) {
      return solve_discriminant(design, codes, classes, lambda, class_priors, options);
    };
    return fit_classifier(X, y, true, Link::softmax, options, discriminate);
  }
};

}  // namespace ridgeline
