#pragma once

#include <ridgeline/engine/files/files.hpp>
#include <ridgeline/io/codecs/kernels.hpp>

namespace ridgeline::detail {

/// Whichever kernel a file holds.
template <class Item>
struct AnyKernel {
  ErasedKernel erased{};
};

template <class Item>
struct KernelRules<AnyKernel<Item>> {
  static SharedTerm term(AnyKernel<Item>& kernel, auto /*samples*/) { return kernel.erased.term(); }
};

template <class Item, class... Kernels>
AnyKernel<Item> read_one_of(const Node& node) {
  using Any = AnyKernel<Item>;
  Any any;
  const auto attempt = [&]<class Kernel>(As<Kernel>) {
    if (node.type() == kernel_type<Kernel>) any.erased = erased_kernel<Item>(node.as<Kernel>());
  };
  (attempt(As<Kernels>()), ...);
  attempt(As<ConstantKernel>());
  attempt(As<SumKernel<Any, Any>>());
  attempt(As<ProductKernel<Any, Any>>());
  if (!any.erased.term()) node.fail("is no kernel for these samples: ", in_quotes(node.type()));
  return any;
}

template <class Item>
AnyKernel<Item> read_json(const Node& node, As<AnyKernel<Item>> /*type*/) {
  if constexpr (std::is_void_v<Item>) {
    return read_one_of<Item, GaussianKernel, MaternKernel, RationalQuadraticKernel, PeriodicKernel, LinearKernel,
                       PolynomialKernel>(node);
  } else {
    return read_one_of<Item, IntersectionKernel, SpectrumKernel, AllSubstringsKernel>(node);
  }
}

}  // namespace ridgeline::detail
