#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>
#include <ridgeline/regression/ridge.hpp>
#include <ridgeline/selection/choose_lambda.hpp>

namespace ridgeline {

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
    const LambdaChoice choice(Access::statement(Ridge{.lambda = 1, .fit_intercept = fit_intercept}), X, y, options,
                              mean_square);
    const auto [least, most] = choice.problem().rows->range_of_squares();
    std::vector<double> candidates = lambdas;
    if (lambdas.empty()) candidates = most > 0 ? geometric_grid(1e3 * most, 1e-9 * least / most, 50) : std::vector{1.0};
    if (folds) return choice.choose(candidates, lambdas.empty(), *folds, one_standard_error);
    if (options.groups.size() > 0) reject("leave-one-out would split the groups: give RidgeCV a number of folds");
    const auto measure = [&](const std::vector<double>& some) {
      return MeasuredGrid{leave_one_out<Data>(choice, some, checked_weights(options.weights, X.rows()), options.warn)};
    };
    return choice.choose_by(measure, candidates, lambdas.empty(), one_standard_error);
  }

 private:
  /// A row's residual under the fit to the others is its own over 1 - its leverage. The spectrum gives those for most
  /// penalties. For the rest, tall data gets a factorization, and a row with a leverage near 1 gets a fit without it.
  template <DesignMatrix Data>
  [[nodiscard]] static ErrorCurve leave_one_out(const auto& choice, const std::vector<double>& candidates,
                                                Eigen::VectorXd weights, const detail::Warn& warn) {
    using namespace detail;
    const Problem& problem = choice.problem();
    const Design& design = problem.design();
    if (design.rows() < 2) reject("leave-one-out needs at least two rows with weight");
    if (!spectrum_is_affordable(size_of(design))) {
      reject("leave-one-out needs at most ", largest_spectrum, " rows or columns, but X is ", weights.size(), " x ",
             design.features(), ": give folds");
    }
    const Vector s = design.total_weight() * design.weights();
    std::vector<Vector> residuals = detail::left_out_residuals(problem, candidates);
    Matrix squares(design.rows(), std::ssize(candidates));
    for (Index l = 0; l < squares.cols(); ++l) {
      const auto misses = [&]() -> Vector {
        const Solution fit =
            detail::solve(choice.problem_with(weights).with_penalty_times(candidates[l]), Auto{}, {}, {});
        warn_if_unfinished(fit.report, warn);
        return *problem.targets - problem.scores_at(fit.parameters);
      };
      if (residuals[l].size() == 0 && l > 0 && Heartbeat::is_refused()) {
        return make_curve({candidates.begin(), candidates.begin() + l}, squares.leftCols(l), s);
      }
      if (residuals[l].size() == 0) {
        residuals[l] = misses();
        Vector leverage = Vector::Ones(design.rows());
        if (design.rows() > design.features())
          leverage = detail::leverages(design, s, detail::inverse_hessian_root(design, s, candidates[l], 1e-7));
        for (Index i = 0; i < design.rows(); ++i) {
          const double weight = std::exchange(weights[design.kept_rows()[i]], 0.0);
          residuals[l][i] = leverage[i] < 1 - 1e-6 ? residuals[l][i] / (1 - leverage[i]) : misses()[i];
          weights[design.kept_rows()[i]] = weight;
        }
      }
      squares.col(l) = residuals[l].cwiseAbs2();
    }
    return make_curve(candidates, squares, s);
  }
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
  if (ridge.lambda == 0) {
    const auto rank = fit.solve().report.rank;
    if (!rank) reject("the rank of so large a sparse X is unknown: give lambda > 0");
    return static_cast<double>(*rank);
  }
  Design& design = fit.problem.design();
  design.standardize(Vector::Zero(X.cols()));
  if (spectrum_is_affordable(size_of(design))) {
    if (const auto freedom = detail::spectral_degrees_of_freedom(fit.problem, ridge.lambda)) return *freedom;
  }
  const Vector s = design.total_weight() * design.weights();
  const Matrix T = detail::inverse_hessian_root(design, s, ridge.lambda, 1e-7);
  return detail::leverages(design, s, T).sum() - (ridge.fit_intercept ? 1 : 0);
}

}  // namespace ridgeline
