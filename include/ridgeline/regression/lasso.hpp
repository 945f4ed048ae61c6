#pragma once

#include <ridgeline/general/fit.hpp>
#include <ridgeline/general/fit_at_chosen_lambda.hpp>

namespace ridgeline {

/// The lasso: minimizes, with S the sum of the weights s and f the penalty factors,
///
///     sum_i s_i (y_i - w.x_i - b)^2 / 2S + lambda sum_j f_j |w_j|.
///
///     auto model = ridgeline::Lasso{.lambda = 0.1}.fit(X, y);
///
/// Coefficients that it drops are exactly zero. The penalty treats all columns alike, so standardize those
/// in different units first.
template <Optimizer Method = Auto>
struct Lasso {
  static_assert(!detail::is_smooth_only<Method>, "an L1 penalty is not smooth: use Auto or ProximalGradient");

  [[no_unique_address]] detail::ByName by_name{};
  /// Left out, it is chosen by cross-validation.
  FromData<double> lambda = detail::left_out(1.0);
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("fit_intercept", self.fit_intercept)("penalty_factors", self.penalty_factors);
    list("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    if (!lambda.is_given) return detail::fit_at_chosen_lambda(statement(), X, y, options);
    return detail::fit_linear(statement(), X, y, options);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(statement(), rows, options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] detail::Statement<SquaredLoss, Method> statement() const {
    return {.penalty = {.lambda = lambda, .l1_ratio = 1, .penalty_factors = penalty_factors},
            .lambda_rule = detail::rule_of(lambda, detail::LambdaRule::cross_validated),
            .fit_intercept = fit_intercept,
            .optimizer = optimizer};
  }
};

}  // namespace ridgeline
