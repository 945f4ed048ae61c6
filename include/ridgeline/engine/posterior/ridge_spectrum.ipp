#pragma once

#include <ridgeline/engine/posterior/ridge_spectrum.hpp>
#include <ridgeline/engine/ridge_spectrum.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE std::vector<Vector> left_out_residuals(const Problem& problem, const std::vector<double>& lambdas) {
  return spectrum_of(problem).left_out_residuals(lambdas);
}

RIDGELINE_INLINE std::optional<double> spectral_degrees_of_freedom(const Problem& problem, double lambda) {
  const RidgeSpectrum spectrum = spectrum_of(problem);
  return spectrum.resolves(lambda) ? std::optional(spectrum.degrees_of_freedom(lambda)) : std::nullopt;
}

}  // namespace ridgeline::detail
