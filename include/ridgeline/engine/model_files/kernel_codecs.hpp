#pragma once

// Kernels in a file.

#include <ridgeline/engine/model_files/json_node.hpp>
#include <ridgeline/kernels/kernels.hpp>

namespace ridgeline::detail {

/// `"fixed"`, or the two ends, with null for no upper one.
template <>
struct Codec<Bounds> {
  static Json write(Bounds bounds) {
    return bounds.is_fixed() ? Json("fixed") : Json::array({bounds.lower(), finite_or_null(bounds.upper())});
  }

  static Bounds read(const Node& node) {
    if (node.json().is_string() && node.as<std::string>() == "fixed") return Bounds::fixed();
    if (node.size() != 2) node.fail("is not a pair");
    return {node.at(0).as<double>(), node.at(1).json().is_null() ? infinity : node.at(1).as<double>()};
  }
};

template <>
struct Codec<LengthScale> {
  static Json write(const LengthScale& lengths) {
    Json list = Json::array();
    for (Index j = 0; j < lengths.size(); ++j) list.push_back(lengths[j]);
    return list;
  }

  static LengthScale read(const Node& node) {
    return node.json().is_number() ? LengthScale(node.as<double>()) : node.as<std::vector<double>>();
  }
};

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

/// Calls `f(name, setting)` on whichever settings the kernel has.
template <class Kernel, class F>
void for_settings(Kernel& kernel, const F& f) {
#define RIDGELINE_SETTING(name) \
  if constexpr (requires { kernel.name; }) f(#name, kernel.name);
#define RIDGELINE_TUNABLE(name) RIDGELINE_SETTING(name) RIDGELINE_SETTING(name##_bounds)
  // clang-format off
  RIDGELINE_SETTING(left) RIDGELINE_SETTING(right) RIDGELINE_SETTING(nu) RIDGELINE_SETTING(A)
  RIDGELINE_SETTING(degree) RIDGELINE_SETTING(length) RIDGELINE_TUNABLE(alpha) RIDGELINE_TUNABLE(period)
  RIDGELINE_TUNABLE(offset) RIDGELINE_TUNABLE(decay) RIDGELINE_TUNABLE(length_scale) RIDGELINE_TUNABLE(variance)
  // clang-format on
#undef RIDGELINE_TUNABLE
#undef RIDGELINE_SETTING
}

template <class Kernel>
  requires(kernel_type<Kernel> != nullptr)
struct Codec<Kernel> {
  static constexpr const char* type = kernel_type<Kernel>;

  static Json write(const Kernel& kernel) {
    Json json{{"type", type}};
    for_settings(kernel, [&](const char* name, const auto& setting) { json[name] = write_json(setting); });
    return json;
  }

  /// Only bounds and A may be left out.
  static Kernel read(const Node& node) {
    Kernel kernel{};
    for_settings(kernel, [&]<class Setting>(const char* name, Setting& setting) {
      if (node.has(name) || !(std::same_as<Setting, Bounds> || std::same_as<Setting, Matrix>))
        setting = node[name].as<Setting>();
    });
    return kernel;
  }
};

/// Whichever kernel a file holds.
template <class Item>
struct AnyKernel {
  ErasedKernel erased{};
};

template <class Item>
struct KernelRules<AnyKernel<Item>> {
  static SharedTerm term(AnyKernel<Item>& kernel, auto /*samples*/) { return kernel.erased.term(); }
};

template <class Item>
struct Codec<AnyKernel<Item>> {
  using Any = AnyKernel<Item>;

  static Any read(const Node& node) {
    if constexpr (std::is_void_v<Item>) {
      return read_one_of<GaussianKernel, MaternKernel, RationalQuadraticKernel, PeriodicKernel, LinearKernel,
                         PolynomialKernel>(node);
    } else {
      return read_one_of<IntersectionKernel, SpectrumKernel, AllSubstringsKernel>(node);
    }
  }

 private:
  template <class... Kernels>
  static Any read_one_of(const Node& node) {
    Any any;
    const auto attempt = [&]<class Kernel>(std::type_identity<Kernel>) {
      if (node.type() == kernel_type<Kernel>) any.erased = erased_kernel<Item>(node.as<Kernel>());
    };
    (attempt(std::type_identity<Kernels>()), ...);
    attempt(std::type_identity<ConstantKernel>());
    attempt(std::type_identity<SumKernel<Any, Any>>());
    attempt(std::type_identity<ProductKernel<Any, Any>>());
    if (!any.erased.term()) node.fail("is no kernel for these samples: " + in_quotes(node.type()));
    return any;
  }
};

}  // namespace ridgeline::detail
