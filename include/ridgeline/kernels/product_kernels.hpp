#pragma once

// Kernels of the inner product.

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// variance * <A x, A z>: linear functions through the origin.
struct LinearKernel {
  [[no_unique_address]] detail::ByName by_name{};
  /// It has a column for each feature. Empty for the identity.
  Eigen::MatrixXd A{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance * (<x, z> + offset)^degree: polynomials of that degree.
struct PolynomialKernel {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 2;
  double offset = 1;
  Bounds offset_bounds{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <std::same_as<LinearKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    if (kernel.A.size() > 0 && kernel.A.cols() != parameters.features) {
      reject("A has ", kernel.A.cols(), " columns but X has ", parameters.features);
    }
    check_finite("A", kernel.A);
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    if (kernel.A.size() == 0) return kernel.variance * inner_products(of_rows(pairs));
    const Points rows(kernel.A);
    const Points left = points_in_columns(inner_products({rows, {0, rows.size()}, pairs.left, pairs.a}));
    const Points right = points_in_columns(inner_products({rows, {0, rows.size()}, pairs.right, pairs.b}));
    return kernel.variance * inner_products({left, {0, pairs.a.size}, right, {0, pairs.b.size}, pairs.matched});
  }

  static FewValues beside(const Kernel& kernel, const Points& points, Range some, Line x) {
    if (kernel.A.size() > 0) {  // x becomes A' A x
      VectorMap room = scratch_vector<Kernel>(kernel.A.rows() + kernel.A.cols());
      auto image = room.tail(kernel.A.rows());
      image.setZero();
      x.for_each([&](Index j, double value) { image += value * kernel.A.col(j); });
      for (Index j = 0; j < kernel.A.cols(); ++j) room[j] = kernel.A.col(j).dot(image);
      x = {room.data(), nullptr, kernel.A.cols()};
    }
    return for_few(points, some, [&](const Line& z) { return kernel.variance * inner_product(x, z); });
  }

  static void differentiate(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, double*& gradient) {
    *gradient++ += W.cwiseProduct(values(kernel, pairs)).sum();
  }

  static void add_slope(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, Vector& slope) {
    Vector sum = Vector::Zero(slope.size());
    for (Index i = 0; i < pairs.rows(); ++i) pairs.left[pairs.a.first + i].add_to(kernel.variance * W(i), sum.data());
    slope += kernel.A.size() > 0 ? Vector(kernel.A.transpose() * (kernel.A * sum)) : sum;
  }
};

template <std::same_as<PolynomialKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    check_at_least("degree", kernel.degree, 1);
    parameters.add_nonnegative("offset", kernel.offset, kernel.offset_bounds, Role::offset);
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    return power(kernel, inner_products(of_rows(pairs)), kernel.degree);
  }

  static FewValues beside(const Kernel& kernel, const Points& points, Range some, const Line& x) {
    return power(kernel, for_few(points, some, [&](const Line& z) { return inner_product(x, z); }), kernel.degree);
  }

  static void differentiate(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, double*& gradient) {
    const Matrix inner = inner_products(pairs);
    *gradient++ += kernel.degree * kernel.offset * W.cwiseProduct(power(kernel, inner, kernel.degree - 1)).sum();
    *gradient++ += W.cwiseProduct(power(kernel, inner, kernel.degree)).sum();
  }

  static void add_slope(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, Vector& slope) {
    const Matrix factors = kernel.degree * W.cwiseProduct(power(kernel, inner_products(pairs), kernel.degree - 1));
    for (Index i = 0; i < pairs.rows(); ++i) pairs.left[pairs.a.first + i].add_to(factors(i), slope.data());
  }

 private:
  /// By repeated squaring.
  template <class Values>
  static Values power(const Kernel& kernel, Values base, int exponent) {
    base.array() += kernel.offset;
    Values result = Values::Constant(base.rows(), base.cols(), kernel.variance);
    for (; exponent > 0; exponent /= 2) {
      if (exponent % 2 == 1) result.array() *= base.array();
      if (exponent > 1) base.array() *= base.array();
    }
    return result;
  }
};

}  // namespace detail
}  // namespace ridgeline
