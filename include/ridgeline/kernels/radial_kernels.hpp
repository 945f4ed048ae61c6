#pragma once

// Kernels of the distance r, where r^2 is the sum over features of ((x_j - z_j) / length_scale_j)^2.

#include <ridgeline/core/length_scale.hpp>
#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// variance * exp(-r^2 / 2): functions with every derivative.
struct GaussianKernel {
  [[no_unique_address]] detail::ByName by_name{};
  LengthScale length_scale{};
  Bounds length_scale_bounds{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("length_scale", self.length_scale)("length_scale_bounds", self.length_scale_bounds)("variance", self.variance);
    list("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// Matérn's kernel: functions with nu - 1/2 derivatives. With s = sqrt(2 nu) r, it is variance * exp(-s) times
/// 1, 1 + s or 1 + s + s^2 / 3, for nu = 0.5, 1.5 or 2.5.
struct MaternKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double nu = 2.5;
  LengthScale length_scale{};
  Bounds length_scale_bounds{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("nu", self.nu)("length_scale", self.length_scale)("length_scale_bounds", self.length_scale_bounds);
    list("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance * (1 + r^2 / (2 alpha))^-alpha: a mixture of Gaussian kernels, of more varied lengths the smaller alpha is.
struct RationalQuadraticKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double alpha = 1;
  Bounds alpha_bounds{};
  LengthScale length_scale{};
  Bounds length_scale_bounds{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("alpha", self.alpha)("alpha_bounds", self.alpha_bounds)("length_scale", self.length_scale);
    list("length_scale_bounds", self.length_scale_bounds)("variance", self.variance);
    list("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <>
struct KernelRules<GaussianKernel> {
  static SharedTerm term(GaussianKernel& kernel, OnVectors samples);
};

template <>
struct KernelRules<MaternKernel> {
  static SharedTerm term(MaternKernel& kernel, OnVectors samples);
};

template <>
struct KernelRules<RationalQuadraticKernel> {
  static SharedTerm term(RationalQuadraticKernel& kernel, OnVectors samples);
};

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/radial_kernels.ipp>
#endif
