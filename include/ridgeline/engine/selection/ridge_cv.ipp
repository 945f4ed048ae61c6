#pragma once

#include <ridgeline/engine/covariance.hpp>
#include <ridgeline/engine/problem/costs.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>
#include <ridgeline/selection/ridge_cv.hpp>

namespace ridgeline {

RIDGELINE_INLINE std::vector<double> RidgeCV::default_grid(const detail::Problem& problem) {
  const auto [least, most] = problem.rows->range_of_squares();
  return most > 0 ? detail::geometric_grid(1e3 * most, 1e-9 * least / most, 50) : std::vector{1.0};
}

RIDGELINE_INLINE double detail::ridge_freedom(const Problem& problem, double lambda) {
  Design& design = problem.design();
  design.standardize(Vector::Zero(design.features()));
  if (spectrum_is_affordable(size_of(design))) {
    if (const auto freedom = spectral_degrees_of_freedom(problem, lambda)) return *freedom;
  }
  const Vector s = design.total_weight() * design.weights();
  return leverages(design, s, inverse_hessian_root(design, s, Vector::Constant(design.features(), lambda), 1e-7))
             .sum() -
         (design.has_intercept() ? 1 : 0);
}

}  // namespace ridgeline
