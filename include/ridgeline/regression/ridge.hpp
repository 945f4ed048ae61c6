#pragma once

#include <ridgeline/general/fit.hpp>

namespace ridgeline {

/// Ridge regression: minimizes  sum_i s_i (y_i - w.x_i - b)^2 + lambda |w|^2.
///
///     auto model = ridgeline::Ridge{.lambda = 0.5}.fit(X, y);
///
/// The penalty treats all columns alike, so standardize those in different units first.
template <Optimizer Method = Auto>
struct Ridge {
  [[no_unique_address]] detail::ByName by_name{};
  /// Left out, it is 1, and a column whose range is under 1 is penalized as if it were stretched to 1.
  FromData<double> lambda = detail::left_out(1.0);
  bool fit_intercept = true;
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("lambda", self.lambda)("fit_intercept", self.fit_intercept)("optimizer", self.optimizer);
  }

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_linear(statement(), X, y, options);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(statement(), rows, options);
  }

 private:
  friend detail::Access;

  [[nodiscard]] detail::L2Statement<SquaredLoss, Method> statement() const {
    return {.penalty = {.lambda = lambda},
            .lambda_rule = detail::rule_of(lambda, detail::LambdaRule::stretched),
            .fit_intercept = fit_intercept,
            .optimizer = optimizer,
            .sum_factor = 2};
  }
};

}  // namespace ridgeline
