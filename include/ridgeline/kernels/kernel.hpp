#pragma once

// What the library asks of a kernel. A user's function of two samples is one as it stands.

#include <ridgeline/engine/erased_kernel.hpp>
#include <ridgeline/kernels/samples.hpp>

namespace ridgeline::detail {

/// How a kernel becomes the engine's term, for samples of the type `Item`. Each of ours specializes this, and the
/// general form serves a user's function. The kernel must outlive its term.
template <class Kernel>
struct KernelRules {
  static constexpr bool is_users = true;

  template <class Item>
  static SharedTerm term(const Kernel& kernel, std::type_identity<Item> /*samples*/) {
    static_assert(std::is_invocable_r_v<double, const Kernel&, const SampleOf<Item>&, const SampleOf<Item>&>,
                  "a kernel must take two samples and return a number; rows of a matrix arrive as Eigen::VectorXd");
    return function_term([&kernel](const SamplePairs& pairs) {
      if constexpr (std::is_void_v<Item>) {
        const std::vector<Vector> left = list_of<void>(pairs.left, pairs.a);
        const std::vector<Vector> right = list_of<void>(pairs.right, pairs.b);
        return pairs.each([&](Index i, Index k) { return static_cast<double>(kernel(left[i], right[k])); });
      } else {
        return pairs.each([&](Index i, Index k) {
          return static_cast<double>(
              kernel(pairs.left.item<Item>(pairs.a.first + i), pairs.right.item<Item>(pairs.b.first + k)));
        });
      }
    });
  }
};

template <class Kernel>
concept BuiltInKernel = !requires { KernelRules<Kernel>::is_users; };

/// The samples of a kernel that takes only vectors.
struct OnVectors {
  template <class Item>
  OnVectors(std::type_identity<Item> /*samples*/) {
    static_assert(std::is_void_v<Item>, "this kernel compares vectors: give X as a matrix, a sample a row");
  }
};

template <class Item, class Kernel>
ErasedKernel erased_kernel(Kernel kernel) {
  auto own = std::make_shared<Kernel>(std::move(kernel));
  SharedTerm term = KernelRules<Kernel>::term(*own, std::type_identity<Item>());
  return {std::move(own), std::move(term),
          [](const void* settings) { return erased_kernel<Item>(*static_cast<const Kernel*>(settings)); }};
}

/// What `kernel(x, z)` returns for one of our kernels.
template <class Kernel, class X, class Z>
double kernel_value(const Kernel& kernel, const X& x, const Z& z) {
  using Item = std::conditional_t<DesignMatrix<X>, void, Owned<const X&>>;
  return erased_kernel<Item>(kernel).value(one_sample<Item>(x), one_sample<Item>(z));
}

}  // namespace ridgeline::detail
