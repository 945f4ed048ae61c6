#pragma once

#include <ridgeline/general/fit.hpp>

namespace ridgeline {

/// Rosenblatt's perceptron. A row whose class does not lead by more than `margin` is a mistake: it is added,
/// times its weight, to that class's coefficients, and taken from those of the strongest rival.
///
///     auto model = ridgeline::Perceptron{.average = true}.fit(X, labels);
///     model.report().mistakes;
///
/// The report's `objective` is the number of rows that the model still gets wrong in that sense, and its status
/// is `converged` if there are none.
struct Perceptron {
  [[no_unique_address]] detail::ByName by_name{};
  double margin = 0;
  bool fit_intercept = true;
  /// It stops sooner after an epoch with no mistake.
  int epochs = 100;
  /// Returns the mean of the coefficients over all `epochs`, which does better on noisy data.
  bool average = false;
  bool shuffle = true;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("margin", self.margin)("fit_intercept", self.fit_intercept)("epochs", self.epochs)("average", self.average);
    list("shuffle", self.shuffle)("seed", self.seed);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    const auto on_rows = [&](const auto& design, const Eigen::VectorXd& codes, Eigen::Index classes) {
      return train(*design, codes, detail::binary_problems(classes), options);
    };
    return detail::fit_classifier(X, y, fit_intercept, Link::none, options, on_rows);
  }

 private:
  [[nodiscard]] detail::Solution train(const detail::Design& design, const Eigen::VectorXd& codes, Eigen::Index outputs,
                                       const FitOptions& options) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/first_order/perceptron.ipp>
#endif
