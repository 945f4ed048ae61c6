#pragma once

#include <ridgeline/engine/kernels/kernel_matrix.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix KernelExpansion::at(const Samples& queries) const {
  check_features(queries.features(), samples.features());
  Matrix values = kernel_times(kernel, queries, samples, alpha);
  for (Index k = 0; k < values.cols(); ++k) values.col(k).array() += intercept[k];
  return values;
}

RIDGELINE_INLINE double KernelExpansion::at(const Line& x) const {
  return kernel_dot(kernel, samples, x, alpha) + intercept[0];
}

}  // namespace ridgeline::detail
