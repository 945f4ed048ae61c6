#pragma once

// What one eigendecomposition says about ridge at any lambda. `problem` is its sum form at lambda = 1.

#include <ridgeline/engine/problem.hpp>

namespace ridgeline::detail {

std::vector<Vector> left_out_residuals(const Problem& problem, const std::vector<double>& lambdas);

std::optional<double> spectral_degrees_of_freedom(const Problem& problem, double lambda);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/ridge_spectrum.ipp>
#endif
