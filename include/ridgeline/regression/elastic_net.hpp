#pragma once

#include <ridgeline/regression/fit_regressor.hpp>
#include <ridgeline/solvers/each_output.hpp>
#include <ridgeline/solvers/lasso.hpp>
#include <ridgeline/solvers/squares.hpp>

namespace ridgeline {
namespace detail {

template <bool sparse>
Solution solve_elastic_net(Design& design, const Matrix& Y, const PenaltyWeights& penalty, const Auto& settings,
                           const FitOptions& options) {
  const double l2 = penalty.l2[0];
  if (sum_of(penalty.l1) == 0 &&
      std::count(penalty.l2.data(), penalty.l2.data() + penalty.l2.size(), l2) == penalty.l2.size()) {
    const double total = design.total_weight();
    return solve_squares<sparse>(design, Y, l2 * total, settings, options, 1 / (2 * total));
  }
  design.standardize(penalty.l2);
  return solve_each_output(design.features(), Y.cols(), options.start, [&](Index k, const Matrix& start) {
    return LassoSolver(design, Y, k, penalty, start).solve(penalty, settings, options.on_iteration);
  });
}

}  // namespace detail

/// The elastic net: minimizes, with S the sum of the weights s and f the penalty factors,
///
///     sum_i s_i (y_i - w.x_i - b)^2 / 2S + lambda sum_j f_j (l1_ratio |w_j| + (1 - l1_ratio) w_j^2 / 2).
///
///     auto model = ridgeline::ElasticNet{.lambda = 0.1, .l1_ratio = 0.9}.fit(X, y);
///
/// It selects features as the lasso does, but shares weight among correlated ones.
template <Optimizer Method = Auto>
struct ElasticNet {
  [[no_unique_address]] detail::ByName by_name{};
  double lambda = 1.0;
  double l1_ratio = 0.5;
  bool fit_intercept = true;
  /// One for each feature, never renormalized; empty for ones. Zero leaves a feature unpenalized.
  Eigen::VectorXd penalty_factors{};
  Method optimizer{};

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] detail::RegressorOf<Data, Y> fit(const Data& X, const Y& y, const FitOptions& options = {}) const {
    return detail::fit_regressor(
        X, y, fit_intercept, options, [&](detail::Design& design, const detail::Matrix& targets) {
          const auto penalty = detail::penalty_weights(
              {.lambda = lambda, .l1_ratio = l1_ratio, .penalty_factors = penalty_factors}, design.features());
          if constexpr (std::same_as<Method, Auto>) {
            return detail::solve_elastic_net<detail::Sparse<Data>>(design, targets, penalty, optimizer, options);
          } else {
            return detail::solve_squares_named(design, targets, penalty, optimizer, options);
          }
        });
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(*this, rows, options);
  }
};

}  // namespace ridgeline
