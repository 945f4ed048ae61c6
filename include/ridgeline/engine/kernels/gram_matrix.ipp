#pragma once

#include <ridgeline/engine/kernels/kernel_matrix.hpp>
#include <ridgeline/kernels/gram_matrix.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix checked_gram(const ErasedKernel& kernel, const Samples& X) {
  kernel.check(X.features());
  return kernel_matrix(kernel, X, 2);
}

RIDGELINE_INLINE Matrix checked_gram(const ErasedKernel& kernel, const Samples& X, const Samples& Z) {
  if (X.features() != Z.features()) reject("X has ", X.features(), " columns but Z has ", Z.features());
  kernel.check(X.features());
  return kernel_strip(kernel, X, {0, X.size()}, Z);
}

}  // namespace ridgeline::detail
