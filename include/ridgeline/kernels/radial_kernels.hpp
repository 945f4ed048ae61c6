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
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// Matérn's kernel: functions with nu - 1/2 derivatives. With s = sqrt(2 nu) r, it is variance * exp(-s) times
/// 1, 1 + s or 1 + s + s^2 / 3, for nu = 0.5, 1.5 or 2.5.
struct MaternKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double nu = 2.5;
  LengthScale length_scale{};
  Bounds length_scale_bounds{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance * (1 + r^2 / (2 alpha))^-alpha: a mixture of Gaussian kernels, of more varied lengths the smaller alpha is.
struct RationalQuadraticKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double alpha = 1;
  Bounds alpha_bounds{};
  LengthScale length_scale{};
  Bounds length_scale_bounds{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

// A profile turns r^2 into the kernel's value, and can give the slope -2 dk / d(r^2) as well.

template <class Values>
Values profile(const std::same_as<GaussianKernel> auto& kernel, Values squares, std::type_identity_t<Values>* slopes) {
  squares *= 0.5;
  decay_in_place(squares);
  squares *= kernel.variance;
  if (slopes != nullptr) *slopes = squares;
  return squares;
}

template <class Values>
Values profile(const std::same_as<MaternKernel> auto& kernel, Values squares, std::type_identity_t<Values>* slopes) {
  constexpr double farthest = 1e6;  // the value is zero long before, and an infinity would turn it into NaN
  constexpr double nearest = 1e-150;
  auto s = squares.array();
  s = (2 * kernel.nu * s.min(farthest)).sqrt();
  Values values = squares;
  decay_in_place(values);
  values *= kernel.variance;
  auto k = values.array();
  if (slopes != nullptr) {
    *slopes = values;
    auto slope = slopes->array();
    if (kernel.nu == 0.5) slope = slope / s.max(nearest) * s.sign();
    if (kernel.nu == 1.5) *slopes *= 3;
    if (kernel.nu == 2.5) slope *= 5.0 / 3 * (1 + s);
  }
  if (kernel.nu > 1) k *= 1 + s * (1 + (kernel.nu - 1.5) / 3 * s);
  return values;
}

template <class Values>
Values profile(const std::same_as<RationalQuadraticKernel> auto& kernel, const Values& squares,
               std::type_identity_t<Values>* slopes) {
  Values values = kernel.alpha * (squares.array() / (2 * kernel.alpha)).log1p();
  decay_in_place(values);
  values *= kernel.variance;
  if (slopes != nullptr) *slopes = values.array() / (1 + squares.array() / (2 * kernel.alpha));
  return values;
}

template <class Kernel>
  requires std::same_as<Kernel, GaussianKernel> || std::same_as<Kernel, MaternKernel> ||
           std::same_as<Kernel, RationalQuadraticKernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    if constexpr (std::same_as<Kernel, MaternKernel>) {
      if (kernel.nu != 0.5 && kernel.nu != 1.5 && kernel.nu != 2.5)
        reject("nu must be 0.5, 1.5 or 2.5, got ", kernel.nu);
    } else if constexpr (std::same_as<Kernel, RationalQuadraticKernel>) {
      parameters.add("alpha", kernel.alpha, kernel.alpha_bounds, Role::shape);
    }
    check_lengths(kernel.length_scale, parameters.features);
    const Index count = kernel.length_scale.size();
    for (Index j = 0; j < count; ++j) {
      parameters.add("length_scale", kernel.length_scale[j], kernel.length_scale_bounds, Role::length,
                     count > 1 ? j : -1);
    }
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    const Vector factors = inverse_lengths(kernel.length_scale, of_rows(pairs).left.features());
    return profile(kernel, squared_distances(pairs, factors), nullptr);
  }

  static FewValues beside(const Kernel& kernel, const Points& points, Range some, const Line& x) {
    VectorMap factors = scratch_vector<LengthScale>(kernel.length_scale.size());
    for (Index j = 0; j < factors.size(); ++j) factors[j] = 1 / kernel.length_scale[j];
    const auto by = [&](const auto& factor) {
      return profile(kernel, for_few(points, some, [&](const Line& z) { return squared_distance(x, z, factor); }),
                     nullptr);
    };
    return factors.size() == 1 ? by([common = factors[0]](Index) { return common; }) : by(factors);
  }

  static void differentiate(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, double*& gradient) {
    const Vector factors = inverse_lengths(kernel.length_scale, pairs.left.features());
    const Matrix squares = squared_distances(pairs, factors);
    Matrix slopes;
    const Matrix values = profile(kernel, squares, &slopes);
    slopes.array() *= W.array();
    if constexpr (std::same_as<Kernel, RationalQuadraticKernel>) {
      const Array logs = kernel.alpha * (squares.array() / (2 * kernel.alpha)).log1p();
      *gradient++ += (slopes.array() * squares.array() / 2 - W.array() * values.array() * logs).sum();
    }
    if (kernel.length_scale.size() == 1) {
      *gradient += slopes.cwiseProduct(squares).sum();
    } else {
      add_weighted_squares(pairs, factors, slopes, gradient);
    }
    gradient += kernel.length_scale.size();
    *gradient++ += W.cwiseProduct(values).sum();
  }

  static void add_slope(const Kernel& kernel, const PointPairs& pairs, const Matrix& W, Vector& slope) {
    if constexpr (std::same_as<Kernel, MaternKernel>) {
      if (kernel.nu == 0.5) reject("gradient needs a kernel with a derivative, which nu = 0.5 has not");
    }
    const Vector factors = inverse_lengths(kernel.length_scale, pairs.left.features());
    Matrix slopes;
    profile(kernel, squared_distances(pairs, factors), &slopes);
    for (Index i = 0; i < pairs.rows(); ++i) {
      for_both(pairs.right[pairs.b.first], pairs.left[pairs.a.first + i], [&](Index j, double x, double z) {
        slope[j] -= W(i) * slopes(i) * ((x - z) * factors[j]) * factors[j];
      });
    }
  }
};

}  // namespace detail
}  // namespace ridgeline
