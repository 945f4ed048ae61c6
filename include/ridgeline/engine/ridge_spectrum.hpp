#pragma once

// What one eigendecomposition says about ridge at any lambda. `problem` is its sum form at lambda = 1.

#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

std::vector<Vector> left_out_residuals(const Problem& problem, const std::vector<double>& lambdas);

std::optional<double> spectral_degrees_of_freedom(const Problem& problem, double lambda);

/// As `follow_path`, with `lambdas` in any order. A fit comes from the eigendecomposition where that resolves it, and
/// then has no report.
void follow_ridge_path(const Problem& problem, std::span<const double> lambdas,
                       FunctionRef<void(Index, Solution)> visit);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/ridge_spectrum.ipp>
#endif
