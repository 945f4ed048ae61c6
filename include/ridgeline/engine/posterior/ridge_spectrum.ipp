#pragma once

#include <ridgeline/engine/posterior/ridge_spectrum.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>
#include <ridgeline/engine/solve/path_progress.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE std::vector<Vector> left_out_residuals(const Problem& problem, const std::vector<double>& lambdas) {
  return RidgeSpectrum(problem).left_out_residuals(lambdas);
}

RIDGELINE_INLINE std::optional<double> spectral_degrees_of_freedom(const Problem& problem, double lambda) {
  const RidgeSpectrum spectrum(problem);
  return spectrum.resolves(lambda) ? std::optional(spectrum.degrees_of_freedom(lambda)) : std::nullopt;
}

RIDGELINE_INLINE void follow_ridge_path(const Problem& problem, std::span<const double> lambdas,
                                        FunctionRef<void(Index, Solution)> visit) {
  std::optional<RidgeSpectrum> spectrum;
  if (spectrum_is_affordable(size_of(*problem.rows))) spectrum.emplace(problem);
  PathProgress{lambdas, visit, Latch({})}.advance_to(lambdas.size(), [&](double lambda, const Matrix& last) {
    if (spectrum && spectrum->resolves(lambda)) return Solution{spectrum->parameters(lambda), {}};
    return solve(problem.with_penalty_times(lambda), Auto{}, last, {});
  });
}

}  // namespace ridgeline::detail
