#pragma once

// What the generative classifiers share. Each class has a density in one exponential family, so Bayes' rule
// gives a softmax of linear scores.

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/solution.hpp>
#include <ridgeline/losses/softmax_loss.hpp>
#include <ridgeline/views/erased_loss.hpp>

namespace ridgeline::detail {

/// Adds to the intercepts the logarithms of `priors`, or of the classes' `totals` if there are none.
inline void add_log_priors(Matrix& W, const Vector& priors, const Vector& totals) {
  if (priors.size() > 0 && priors.size() != totals.size()) {
    reject("class_priors has ", priors.size(), " entries but y has ", totals.size(), " classes");
  }
  for (Index k = 0; k < W.cols(); ++k) {
    if (priors.size() > 0) check_positive("each of class_priors", priors[k]);
    W(W.rows() - 1, k) += std::log(priors.size() > 0 ? priors[k] : totals[k]);
  }
  centre_classes(W);
}

/// The mean of -log P(class | x) under the parameters `W`.
inline double mean_log_loss(const Design& design, const Vector& codes, const Matrix& W) {
  const auto loss = erased_loss(SoftmaxLoss{});
  return RowLoss(*loss, design.weights(), codes, {}, W.cols()).value(design.times(design.from_user(W)));
}

}  // namespace ridgeline::detail
