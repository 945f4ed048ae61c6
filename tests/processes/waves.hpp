#pragma once

#include <ridgeline/kernels/kernels.hpp>

#include "support/test.hpp"

namespace test {

/// A sum of sines on a cube, with noise of deviation 0.1.
inline Data waves(Index n, Index p, std::uint64_t seed) {
  const MatrixXd X = uniform(n * p, -3, 3, seed).reshaped(n, p);
  return {X, (2 * X).array().sin().matrix().rowwise().sum() + 0.1 * Random(seed + 1).normal(n, 1)};
}

/// On two features.
inline auto every_smooth_kernel() {
  return 2 * rl::GaussianKernel{.length_scale = {1, 2}} +
         rl::MaternKernel{.nu = 1.5, .length_scale = 1} * rl::PeriodicKernel{.period = 3, .length_scale = 1} +
         rl::RationalQuadraticKernel{.length_scale = 1} * rl::MaternKernel{.length_scale = 1} +
         rl::PolynomialKernel{.degree = 3, .variance = 1e-3} + rl::LinearKernel{.A = MatrixXd{{0.3, -0.1}}};
}

}  // namespace test
