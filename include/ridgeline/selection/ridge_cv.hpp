#pragma once

#include <ridgeline/regression/ridge.hpp>
#include <ridgeline/selection/fit_cross_validated.hpp>

namespace ridgeline {
namespace detail {

/// `problem` is that of `Ridge` at a `lambda` > 0.
double ridge_freedom(const Problem& problem, double lambda);

}  // namespace detail

/// `Ridge` at the lambda of least cross-validated squared error.
///
///     auto model = ridgeline::RidgeCV{.lambdas = {0.1, 1, 10}}.fit(X, y);
struct RidgeCV {
  [[no_unique_address]] detail::ByName by_name{};
  /// Each > 0. Empty for 50, from 1e3 times the largest sum of squares of a feature down to 1e-6 times the least,
  /// and for more if the error could still fall.
  std::vector<double> lambdas{};
  bool fit_intercept = true;
  /// Empty for leave-one-out, which has a closed form.
  std::optional<Folds> folds{};
  /// Whether to take the largest lambda within one standard error of the best.
  bool one_standard_error = false;

  template <DesignMatrix Data, Targets Y>
  [[nodiscard]] CrossValidated<LinearRegressor<detail::ScalarOf<Data>>> fit(const Data& X, const Y& y,
                                                                            const FitOptions& options = {}) const {
    using namespace detail;
    for (const double lambda : lambdas) check_positive("each of lambdas", lambda);
    const auto candidates = [&](const Problem& problem) { return lambdas.empty() ? default_grid(problem) : lambdas; };
    const Folds grouped;  // leave-one-out would part the groups
    const LambdaSearch search{.lambdas = candidates,
                              .may_extend = lambdas.empty(),
                              .folds = folds                       ? &*folds
                                       : options.groups.size() > 0 ? &grouped
                                                                   : nullptr,
                              .one_standard_error = one_standard_error,
                              .times_loss = 2};
    return fit_cross_validated(Access::statement(Ridge{.lambda = 1, .fit_intercept = fit_intercept}), X, y, search,
                               options);
  }

 private:
  static std::vector<double> default_grid(const detail::Problem& problem);
};

/// The effective number of coefficients in `ridge`'s fit: the sum of d^2 / (d^2 + lambda) over the singular values d of
/// X, centred and weighted. An intercept adds one more, which is not counted.
template <Optimizer Method, DesignMatrix Data>
[[nodiscard]] double degrees_of_freedom(const Ridge<Method>& ridge, const Data& X,
                                        const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  const FitOptions options{.weights = weights};
  const Fit fit(Access::statement(Ridge{.lambda = ridge.lambda, .fit_intercept = ridge.fit_intercept}), X,
                Vector(Vector::Zero(X.rows())), options);
  if (!ridge.lambda.is_given) reject("degrees_of_freedom needs ", at_setting("lambda"), " to be given");
  if (ridge.lambda != 0) return ridge_freedom(fit.problem, ridge.lambda);
  const auto rank = fit.solve().report.rank;
  if (!rank) reject("the rank of so large a sparse X is unknown: give ", at_setting("lambda"), " > 0");
  return static_cast<double>(*rank);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/ridge_cv.ipp>
#endif
