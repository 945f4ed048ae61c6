#pragma once

#include <ridgeline/core/grid.hpp>
#include <ridgeline/regression/ridge.hpp>
#include <ridgeline/selection/error_curve.hpp>
#include <ridgeline/solvers/ridge_spectrum.hpp>

namespace ridgeline {

/// `Ridge` at the lambda of least cross-validated squared error.
///
///     auto model = ridgeline::RidgeCV{.lambdas = {0.1, 1, 10}}.fit(X, y);
struct RidgeCV {
  [[no_unique_address]] detail::ByName by_name{};
  /// Each > 0. Empty for 50, from 1e3 times the largest sum of squares of a feature down to 1e-6 times the least.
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
    const ThreadLimit threads(options.threads);
    check_not_empty(X.rows(), X.cols());
    for (const double lambda : lambdas) check_positive("each of lambdas", lambda);
    const Vector targets = single_target(y, X.rows());
    auto design = make_design(X, options.weights, fit_intercept);
    design.standardize(zeros(X.cols()));
    const auto [least, most] = range_of_squares(design);
    std::vector<double> candidates = lambdas;
    if (lambdas.empty()) candidates = most > 0 ? geometric_grid(1e3 * most, 1e-9 * least / most, 50) : std::vector{1.0};
    ErrorCurve curve =
        folds ? by_folds(X, targets, candidates, *folds, options) : by_rows(X, design, targets, candidates, options);
    const double lambda = curve.lambdas[chosen_place(curve, one_standard_error)];
    return {Ridge{.lambda = lambda, .fit_intercept = fit_intercept}.fit(X, targets, options), lambda, std::move(curve)};
  }

 private:
  /// Unless `Spectrum` is a parameter, Clang compiles its eigensolver in every program that includes this header.
  template <DesignMatrix Data, class Spectrum = detail::RidgeSpectrum<>>
  [[nodiscard]] ErrorCurve by_folds(const Data& X, const Eigen::VectorXd& y, const std::vector<double>& candidates,
                                    const Folds& how, const FitOptions& options) const {
    using namespace detail;
    const Vector weights = checked_weights(options.weights, X.rows());
    return validate_path(
        candidates, splits_for(how, y, false), weights, options, [&](const Split& split, FitOptions training) {
          auto design = make_design(X, training.weights, fit_intercept);
          design.standardize(zeros(X.cols()));
          std::optional<Spectrum> spectrum;
          if (Spectrum::is_affordable(design)) spectrum.emplace(CentredProblem(design, gather(y, design.kept_rows())));
          return squared_errors(X, y, weights, split.test, std::ssize(candidates), [&](Index l) {
            if (spectrum && spectrum->resolves(candidates[l])) {
              return make_regressor<RegressorOf<Data, Vector>>(
                  {to_matrix(spectrum->parameters(candidates[l]), X.cols() + 1), {}});
            }
            auto model = Ridge{.lambda = candidates[l], .fit_intercept = fit_intercept}.fit(X, y, training);
            training.start = model;
            return model;
          });
        });
  }

  /// Where the spectrum does not resolve a penalty, tall data gets a factorization for it, and wide data a fit for each
  /// row.
  template <DesignMatrix Data>
  [[nodiscard]] ErrorCurve by_rows(const Data& X, const detail::Design& design, const Eigen::VectorXd& y,
                                   const std::vector<double>& candidates, const FitOptions& options) const {
    using namespace detail;
    if (design.rows() < 2) reject("leave-one-out needs at least two rows with weight");
    if (!RidgeSpectrum<>::is_affordable(design)) {
      reject("leave-one-out needs at most ", RidgeSpectrum<>::most, " rows or columns, but X is ", X.rows(), " x ",
             X.cols(), ": give folds");
    }
    const Vector kept = gather(y, design.kept_rows());
    const Vector s = product(design.total_weight(), design.weights());
    const RidgeSpectrum<> spectrum({design, kept});
    Matrix residuals = spectrum.left_out_residuals(candidates);
    for (Index l = 0; l < residuals.cols(); ++l) {
      if (spectrum.resolves(candidates[l])) continue;
      const Ridge ridge{.lambda = candidates[l], .fit_intercept = fit_intercept};
      FitOptions others{.weights = checked_weights(options.weights, X.rows()), .warn = options.warn};
      const auto misses = [&] {
        return plus(kept, -1, design.times(design.from_user(checked_start(ridge.fit(X, y, others), X.cols(), 1))));
      };
      const Vector own = misses();
      const Vector leverage =
          design.rows() > X.cols()
              ? product(s, mapped_squares(design, inverse_hessian_root(design, s, candidates[l], 1e-7)))
              : filled(design.rows(), 1);
      for (Index i = 0; i < design.rows(); ++i) {
        const double weight = std::exchange(others.weights[design.kept_rows()[i]], 0.0);
        residuals(i, l) = leverage[i] < 1 - 1e-6 ? own[i] / (1 - leverage[i]) : misses()[i];
        others.weights[design.kept_rows()[i]] = weight;
      }
    }
    multiply(residuals, residuals);
    return make_curve(candidates, residuals, s);
  }
};

/// The effective number of coefficients in `ridge`'s fit: the sum of d^2 / (d^2 + lambda) over the singular values d of
/// X, centred and weighted. An intercept adds one more, which is not counted.
template <Optimizer Method, DesignMatrix Data>
[[nodiscard]] double degrees_of_freedom(const Ridge<Method>& ridge, const Data& X,
                                        const Eigen::VectorXd& weights = {}) {
  using namespace detail;
  check_nonnegative("lambda", ridge.lambda);
  auto design = make_design(X, weights, ridge.fit_intercept);
  if (ridge.lambda == 0) {
    const auto rank = solve_squares<Sparse<Data>>(design, zeros(X.rows(), 1), 0, {}, {}).report.rank;
    if (!rank) reject("the rank of so large a sparse X is unknown: give lambda > 0");
    return static_cast<double>(*rank);
  }
  design.standardize(zeros(X.cols()));
  if (RidgeSpectrum<>::is_affordable(design)) {
    const RidgeSpectrum<> spectrum({design, zeros(design.rows())});
    if (spectrum.resolves(ridge.lambda)) return spectrum.degrees_of_freedom(ridge.lambda);
  }
  const Vector s = product(design.total_weight(), design.weights());
  return dot(s, mapped_squares(design, inverse_hessian_root(design, s, ridge.lambda, 1e-7))) -
         (ridge.fit_intercept ? 1 : 0);
}

}  // namespace ridgeline
