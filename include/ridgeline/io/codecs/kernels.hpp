#pragma once

// Kernels in a file.

#include <ridgeline/io/codecs/json.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/views/settings.hpp>

namespace ridgeline::detail {

/// `"fixed"`, or the two ends, with null for no upper one.
void write_json(Writer out, const Bounds& bounds);
Bounds read_json(const Node& node, As<Bounds>);

void write_json(Writer out, const LengthScale& lengths);
LengthScale read_json(const Node& node, As<LengthScale>);

// clang-format off
template <class Kernel> inline constexpr const char* kernel_type = nullptr;
template <> inline constexpr const char* kernel_type<GaussianKernel> = "gaussian";
template <> inline constexpr const char* kernel_type<MaternKernel> = "matern";
template <> inline constexpr const char* kernel_type<RationalQuadraticKernel> = "rational_quadratic";
template <> inline constexpr const char* kernel_type<PeriodicKernel> = "periodic";
template <> inline constexpr const char* kernel_type<LinearKernel> = "linear";
template <> inline constexpr const char* kernel_type<PolynomialKernel> = "polynomial";
template <> inline constexpr const char* kernel_type<ConstantKernel> = "constant";
template <> inline constexpr const char* kernel_type<IntersectionKernel> = "intersection";
template <> inline constexpr const char* kernel_type<SpectrumKernel> = "spectrum";
template <> inline constexpr const char* kernel_type<AllSubstringsKernel> = "all_substrings";
template <class L, class R> inline constexpr const char* kernel_type<SumKernel<L, R>> = "sum";
template <class L, class R> inline constexpr const char* kernel_type<ProductKernel<L, R>> = "product";
// clang-format on

template <class Kernel>
  requires(kernel_type<Kernel> != nullptr)
void write_json(Writer out, const Kernel& kernel) {
  for_each_setting(kernel, out("type", kernel_type<Kernel>));
}

/// Only bounds and A may be left out.
template <class Kernel>
  requires(kernel_type<Kernel> != nullptr)
Kernel read_json(const Node& node, As<Kernel> /*type*/) {
  node.expect_type(kernel_type<Kernel>);
  Kernel kernel{};
  for_each_setting(kernel, [&]<class Setting>(const char* name, Setting& setting) {
    if (node.has(name) || !(std::same_as<Setting, Bounds> || Dense<Setting>)) read_setting(node[name], setting);
  });
  return kernel;
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/kernels.ipp>
#endif
