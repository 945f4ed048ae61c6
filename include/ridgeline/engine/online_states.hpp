#pragma once

#include <ridgeline/engine/class_sums.hpp>
#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/engine/online_state.hpp>
#include <ridgeline/engine/penalty_weights.hpp>
#include <ridgeline/engine/update_rule.hpp>

namespace ridgeline::detail {

/// What the state of an estimator that follows gradients needs of its `Statement`.
struct GradientSettings {
  std::shared_ptr<const LossFunction> loss;
  /// The loss of one row, which allocates nothing. It may use up the scores. Empty if the loss has no such form.
  std::function<double(VectorMap scores, double offset, double target)> row_loss;
  PenaltyWeights penalty;
  bool penalty_takes_any_steps;
  StochasticMethod method;
  bool is_auto;  ///< `NormalizedSteps` then take the method's place, if the penalty is an elastic net
  bool fit_intercept;
  bool sums_loss;  ///< as ridge does; the penalty is then divided by the weight seen so far
  bool stretches;  ///< whether normalized steps penalize a narrow column as if its range were 1
};

std::unique_ptr<OnlineState> gradient_state(GradientSettings settings, const OnlineSetup& setup);
std::unique_ptr<OnlineState> perceptron_state(double margin, bool fit_intercept, bool average,
                                              const OnlineSetup& setup);
std::unique_ptr<OnlineState> naive_bayes_state(const NaiveBayesSettings& settings, const OnlineSetup& setup);
std::unique_ptr<OnlineState> discriminant_state(double lambda, const Vector& class_priors, const OnlineSetup& setup);
std::unique_ptr<OnlineState> laplace_state(double lambda, bool fit_intercept, const OnlineSetup& setup);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/online/direct_states.ipp>
#include <ridgeline/engine/online/gradient_state.ipp>
#endif
