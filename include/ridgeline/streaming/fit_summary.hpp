#pragma once

#include <ridgeline/regression/lasso_path.hpp>
#include <ridgeline/streaming/summary.hpp>

namespace ridgeline::detail {

template <class Settings>
concept IsPath = requires(const Settings& settings) { settings.min_ratio; };

template <class Settings>
constexpr void check_optimizer_is_auto() {
  static_assert(std::same_as<decltype(Settings::optimizer), Auto>,
                "rows that are not all in memory need the optimizer Auto; for SGD on them, see OnlineLearner");
}

inline void check_no_weights(const FitOptions& options) {
  if (options.weights.size() > 0) reject("give the weights with each chunk of rows, and not in the options of the fit");
}

/// A regression or a path on the stand-in rows of `summary`, by the estimator's own solver.
template <class Scalar, int Outputs, class Settings>
auto fit_summary(Settings settings, const Summary<>& summary, FitOptions options) {
  check_optimizer_is_auto<Settings>();
  if (summary.rows() == 0) reject("there are no rows, or all weights are zero");
  const bool centred = std::exchange(settings.fit_intercept, false);
  const auto [X, Y] = summary.stand_ins(centred);
  options.weights = filled(X.rows(), summary.total_weight() / static_cast<double>(X.rows()));
  const auto with_intercepts = [&](const auto& model) {
    const Index p = model.coef().rows();
    Solution solution{zeros(p + 1, model.coef().cols()), model.report()};
    for (Index k = 0; k < solution.parameters.cols(); ++k) {
      const ConstView w(&model.coef()(0, k), p);
      assign(column(solution.parameters, k), w);
      if (centred) solution.parameters(p, k) = summary.intercept(w, k);
    }
    return solution;
  };
  if constexpr (IsPath<Settings>) {
    const auto path = lasso_path(X, Y, settings, options);
    return Access::make<RegressionPath<Scalar>>(path.lambdas(), [&](Index i) {
      return make_regressor<LinearRegressor<Scalar>>(with_intercepts(path.model(i)));
    });
  } else {
    return make_regressor<LinearRegressor<Scalar, Outputs>>(with_intercepts(settings.fit(X, Y, options)));
  }
}

}  // namespace ridgeline::detail
