#pragma once

#include <ridgeline/classification/fit_classifier.hpp>
#include <ridgeline/losses/sparsemax_loss.hpp>

namespace ridgeline {

/// Like `SoftmaxRegression`, with `SparsemaxLoss` (Martins and Astudillo, 2016): unlikely classes get a
/// probability of exactly zero.
///
///     auto model = ridgeline::SparsemaxRegression{.lambda = 1e-3}.fit(X, labels);
template <Optimizer Method = Auto>
struct SparsemaxRegression {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1e-4;
  double l1_ratio = 0;
  bool fit_intercept = true;
  ClassWeights class_weights{};
  Method optimizer{};

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_multiclass(SparsemaxLoss{}, *this, X, y, options);
  }
};

}  // namespace ridgeline
