#pragma once

// Sums, products and multiples of kernels. One of the two operands may be a user's function.

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// The same value for all samples, of any type: an unknown offset.
struct ConstantKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// What `left + right` gives.
template <class Left, class Right>
struct SumKernel {
  [[no_unique_address]] detail::ByName by_name{};
  Left left;
  Right right;

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// What `left * right` gives. A number times a kernel is a `ConstantKernel` times it.
template <class Left, class Right>
struct ProductKernel {
  [[no_unique_address]] detail::ByName by_name{};
  Left left;
  Right right;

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

template <std::same_as<ConstantKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    return Matrix::Constant(pairs.rows(), pairs.cols(), kernel.variance);
  }

  static FewValues beside(const Kernel& kernel, const Points& /*points*/, Range some, const Line& /*x*/) {
    return FewValues::Constant(some.size, kernel.variance);
  }

  template <class Samples>
  static void differentiate(const Kernel& kernel, const Pairs<Samples>& /*pairs*/, const Matrix& W, double*& gradient) {
    *gradient++ += kernel.variance * W.sum();
  }

  static void add_slope(const Kernel& /*kernel*/, const PointPairs& /*pairs*/, const Matrix& /*W*/, Vector& /*slope*/) {
  }
};

template <class Kernel, class Left, class Right, bool is_sum>
struct CompositeRules {
  static void describe(Kernel& kernel, Parameters& parameters) {
    const std::string outer = parameters.prefix;
    parameters.prefix = outer + "left.";
    KernelRules<Left>::describe(kernel.left, parameters);
    parameters.prefix = outer + "right.";
    KernelRules<Right>::describe(kernel.right, parameters);
    parameters.prefix = outer;
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    Matrix result = KernelRules<Left>::values(kernel.left, pairs);
    const Matrix other = KernelRules<Right>::values(kernel.right, pairs);
    if constexpr (is_sum) result += other;
    if constexpr (!is_sum) result.array() *= other.array();
    return result;
  }

  static FewValues beside(const Kernel& kernel, const Points& points, Range some, const Line& x)
    requires HasBeside<Left> && HasBeside<Right>
  {
    const FewValues left = KernelRules<Left>::beside(kernel.left, points, some, x);
    const FewValues right = KernelRules<Right>::beside(kernel.right, points, some, x);
    return is_sum ? FewValues(left + right) : FewValues(left.cwiseProduct(right));
  }

  template <class Samples>
  static void differentiate(const Kernel& kernel, const Pairs<Samples>& pairs, const Matrix& W, double*& gradient) {
    KernelRules<Left>::differentiate(kernel.left, pairs, weighted_by(kernel.right, pairs, W), gradient);
    KernelRules<Right>::differentiate(kernel.right, pairs, weighted_by(kernel.left, pairs, W), gradient);
  }

  static void add_slope(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, Vector& slope) {
    KernelRules<Left>::add_slope(kernel.left, pairs, weighted_by(kernel.right, pairs, W), slope);
    KernelRules<Right>::add_slope(kernel.right, pairs, weighted_by(kernel.left, pairs, W), slope);
  }

 private:
  /// The product rule.
  template <class Other, class Samples>
  static Matrix weighted_by(const Other& other, const Pairs<Samples>& pairs, Matrix W) {
    if (!is_sum) W.array() *= KernelRules<Other>::values(other, pairs).array();
    return W;
  }
};

template <class Left, class Right>
struct KernelRules<SumKernel<Left, Right>> : CompositeRules<SumKernel<Left, Right>, Left, Right, true> {};

template <class Left, class Right>
struct KernelRules<ProductKernel<Left, Right>> : CompositeRules<ProductKernel<Left, Right>, Left, Right, false> {};

}  // namespace detail

template <class Left, class Right>
  requires detail::Operands<Left, Right>
[[nodiscard]] SumKernel<Left, Right> operator+(Left left, Right right) {
  return {.left = std::move(left), .right = std::move(right)};
}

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
