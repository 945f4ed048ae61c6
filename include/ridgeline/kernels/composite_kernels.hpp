#pragma once

// Sums, products and multiples of kernels. One of the two operands may be a user's function.

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// The same value for all samples, of any type: an unknown offset.
struct ConstantKernel {
  [[no_unique_address]] detail::ByName by_name{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// What `left + right` gives.
template <class Left, class Right>
struct SumKernel {
  [[no_unique_address]] detail::ByName by_name{};
  Left left;
  Right right;

  static void list_settings(auto& self, auto& list) { list("left", self.left)("right", self.right); }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// What `left * right` gives. A number times a kernel is a `ConstantKernel` times it.
template <class Left, class Right>
struct ProductKernel {
  [[no_unique_address]] detail::ByName by_name{};
  Left left;
  Right right;

  static void list_settings(auto& self, auto& list) { list("left", self.left)("right", self.right); }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <class Left, class Right>
concept Operands =
    (BuiltInKernel<Left> || BuiltInKernel<Right>) && !std::is_arithmetic_v<Left> && !std::is_arithmetic_v<Right>;

/// A number as an operand. An operator needs a class on one side, whatever the other turns out to be.
struct Factor {
  Factor(double number) : value(number) {}
  double value;
};

SharedTerm constant_term(ConstantKernel& kernel);
SharedTerm composite_term(SharedTerm left, SharedTerm right, bool is_sum);

template <>
struct KernelRules<ConstantKernel> {
  static SharedTerm term(ConstantKernel& kernel, auto /*samples*/) { return constant_term(kernel); }
};

template <class Left, class Right, bool is_sum>
struct CompositeRules {
  static SharedTerm term(auto& kernel, auto samples) {
    return composite_term(KernelRules<Left>::term(kernel.left, samples),
                          KernelRules<Right>::term(kernel.right, samples), is_sum);
  }
};

template <class Left, class Right>
struct KernelRules<SumKernel<Left, Right>> : CompositeRules<Left, Right, true> {};

template <class Left, class Right>
struct KernelRules<ProductKernel<Left, Right>> : CompositeRules<Left, Right, false> {};

}  // namespace detail

/// The sum of two kernels.
template <class Left, class Right>
  requires detail::Operands<Left, Right>
[[nodiscard]] SumKernel<Left, Right> operator+(Left left, Right right) {
  return {.left = std::move(left), .right = std::move(right)};
}

/// The product of two kernels, or of a kernel and a number.
template <class Left, class Right>
  requires detail::Operands<Left, Right>
[[nodiscard]] ProductKernel<Left, Right> operator*(Left left, Right right) {
  return {.left = std::move(left), .right = std::move(right)};
}

template <detail::BuiltInKernel Kernel>
[[nodiscard]] ProductKernel<ConstantKernel, Kernel> operator*(detail::Factor factor, Kernel kernel) {
  return ConstantKernel{.variance = factor.value} * std::move(kernel);
}

template <detail::BuiltInKernel Kernel>
[[nodiscard]] ProductKernel<ConstantKernel, Kernel> operator*(Kernel kernel, detail::Factor factor) {
  return factor * std::move(kernel);
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/composite_kernels.ipp>
#endif
