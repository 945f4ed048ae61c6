#pragma once

// What the generative classifiers share. Each class has a density in one exponential family, so Bayes' rule
// gives a softmax of linear scores.

#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/softmax_loss.hpp>

namespace ridgeline::detail {

inline void check_all_seen(const Vector& totals) {
  for (Index k = 0; k < totals.size(); ++k) {
    if (totals[k] == 0) reject("class number ", k, " has had no row yet");
  }
}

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
template <Loss L = SoftmaxLoss>
double mean_log_loss(const Design& design, const Vector& codes, const Matrix& W) {
  const ErasedLoss<L> loss({});
  return RowLoss(loss, design.weights(), codes, {}, W.cols()).value(design.times(design.from_user(W)));
}

}  // namespace ridgeline::detail
