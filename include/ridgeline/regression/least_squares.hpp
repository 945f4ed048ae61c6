#pragma once

#include <ridgeline/general/fit.hpp>

namespace ridgeline {

/// Least squares: minimizes  sum_i s_i (y_i - w.x_i - b)^2.
///
///     auto model = ridgeline::LeastSquares{}.fit(X, y);
///     model.coef(); model.intercept(); model.report().rank;
///
/// If columns are dependent, or outnumber the rows, `Auto` returns the minimizer of least |w|. A column
/// counts as dependent when others explain it up to the rounding of its entries, whatever its units.
template <Optimizer Method = Auto>
struct LeastSquares {
  [[no_unique_address]] detail::ByName by_name{};
  bool fit_intercept = true;
  Method optimizer{};

  static void list_settings(auto& self, auto& list) {
    list("fit_intercept", self.fit_intercept)("optimizer", self.optimizer);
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
    return {.fit_intercept = fit_intercept, .optimizer = optimizer, .sum_factor = 2};
  }
};

}  // namespace ridgeline
