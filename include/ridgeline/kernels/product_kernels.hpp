#pragma once

// Kernels of the inner product.

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// variance * <A x, A z>: linear functions through the origin.
struct LinearKernel {
  [[no_unique_address]] detail::ByName by_name{};
  /// It has a column for each feature. Empty for the identity.
  Eigen::MatrixXd A{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("A", self.A)("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance * (<x, z> + offset)^degree: polynomials of that degree.
struct PolynomialKernel {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 2;
  FromData<double> offset = detail::left_out(1.0);
  Bounds offset_bounds{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("degree", self.degree)("offset", self.offset)("offset_bounds", self.offset_bounds)("variance", self.variance);
    list("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <>
struct KernelRules<LinearKernel> {
  static SharedTerm term(LinearKernel& kernel, OnVectors samples);
};

template <>
struct KernelRules<PolynomialKernel> {
  static SharedTerm term(PolynomialKernel& kernel, OnVectors samples);
};

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/product_kernels.ipp>
#endif
