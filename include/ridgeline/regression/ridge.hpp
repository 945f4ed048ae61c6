#pragma once

#include <ridgeline/regression/fit_regressor.hpp>
#include <ridgeline/solvers/each_output.hpp>
#include <ridgeline/solvers/squares.hpp>

namespace ridgeline {

/// Ridge regression: minimizes  sum_i s_i (y_i - w.x_i - b)^2 + lambda |w|^2.
///
///     auto model = ridgeline::Ridge{.lambda = 0.5}.fit(X, y);
///
/// The penalty treats all columns alike, so standardize those in different units first.
template <Optimizer Method = Auto>
struct Ridge {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1.0;
  bool fit_intercept = true;
  Method optimizer{};

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    detail::check_nonnegative("lambda", lambda);
    return detail::fit_regressor(
        X, y, fit_intercept, options, [&](detail::Design& design, const detail::Matrix& targets) {
          if constexpr (std::same_as<Method, Auto>) {
            return detail::solve_squares<detail::Sparse<Data>>(design, targets, lambda, optimizer, options);
          } else {
            const double total = design.total_weight();
            const auto penalty = detail::penalty_weights({.lambda = lambda / total}, design.features());
            return detail::solve_squares_named(design, targets, penalty, optimizer, options, 2 * total);
          }
        });
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(*this, rows, options);
  }
};

}  // namespace ridgeline
