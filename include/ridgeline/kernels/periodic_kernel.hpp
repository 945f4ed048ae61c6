#pragma once

#include <ridgeline/kernels/radial_kernels.hpp>

namespace ridgeline {

/// variance * exp(-2 sum_j sin^2(pi (x_j - z_j) / period) / length_scale^2): functions that repeat in each feature.
struct PeriodicKernel {
  [[no_unique_address]] detail::ByName by_name{};
  FromData<double> period = detail::left_out(1.0);
  Bounds period_bounds{};
  /// It has no units: a smaller one allows more detail within a period.
  FromData<double> length_scale = detail::left_out(1.0);
  Bounds length_scale_bounds{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("period", self.period)("period_bounds", self.period_bounds)("length_scale", self.length_scale);
    list("length_scale_bounds", self.length_scale_bounds)("variance", self.variance);
    list("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <>
struct KernelRules<PeriodicKernel> {
  static SharedTerm term(PeriodicKernel& kernel, OnVectors samples);
};

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/periodic_kernel.ipp>
#endif
