#pragma once

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {
namespace detail {

Matrix checked_gram(const ErasedKernel& kernel, const Samples& X);
Matrix checked_gram(const ErasedKernel& kernel, const Samples& X, const Samples& Z);

}  // namespace detail

/// The kernel on every pair of samples of `X`.
template <class Kernel, KernelInput Data>
[[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> gram_matrix(const Kernel& kernel, const Data& X) {
  using namespace detail;
  return as_result<Eigen::MatrixX<ResultOf<Data>>>(checked_gram(erased_kernel<ItemOf<Data>>(kernel), samples_of(X)));
}

/// The same, with a row for each sample of `X` and a column for each of `Z`.
template <class Kernel, KernelInput Data, KernelInput Other>
[[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> gram_matrix(const Kernel& kernel, const Data& X, const Other& Z) {
  using namespace detail;
  static_assert(std::same_as<ItemOf<Data>, ItemOf<Other>>, "X and Z must hold the same kind of sample");
  const Samples left = samples_of(X);
  return as_result<Eigen::MatrixX<ResultOf<Data>>>(
      checked_gram(erased_kernel<ItemOf<Data>>(kernel), left, samples_of(Z)));
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/gram_matrix.ipp>
#endif
