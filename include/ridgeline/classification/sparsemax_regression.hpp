#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/losses/sparsemax_loss.hpp>

namespace ridgeline {

/// Like `SoftmaxRegression`, with `SparsemaxLoss` (Martins and Astudillo, 2016): unlikely classes get a
/// probability of exactly zero.
///
///     auto model = ridgeline::SparsemaxRegression{.lambda = 1e-3}.fit(X, labels);
template <Optimizer Method = Auto>
struct SparsemaxRegression {
  [[no_unique_address]] detail::ByName by_name{};
  /// Left out, it is 1e-4, and a column whose range is under 1 is penalized as if it were stretched to 1.
  FromData<double> lambda = detail::left_out(1e-4);
  double l1_ratio = 0;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  ClassWeights class_weights{};
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("l1_ratio", self.l1_ratio)("fit_intercept", self.fit_intercept);
    list("penalty_factors", self.penalty_factors)("class_weights", self.class_weights)("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Labels Y>
  [[nodiscard]] detail::ClassifierOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_linear(statement(), X, y, options);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(statement(), rows, options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] detail::Statement<SparsemaxLoss, Method> statement() const {
    return {.penalty = {.lambda = lambda, .l1_ratio = l1_ratio, .penalty_factors = penalty_factors},
            .lambda_rule = detail::rule_of(lambda, detail::LambdaRule::stretched),
            .fit_intercept = fit_intercept,
            .class_weights = class_weights,
            .optimizer = optimizer};
  }
};

}  // namespace ridgeline
