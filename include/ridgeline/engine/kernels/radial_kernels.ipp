#pragma once

#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/kernels/radial_kernels.hpp>

namespace ridgeline::detail {

// A profile turns r^2 into the kernel's value, and can give the slope -2 dk / d(r^2) as well.

template <class Values>
Values profile(const GaussianKernel& kernel, Values squares, std::type_identity_t<Values>* slopes) {
  squares *= 0.5;
  decay_in_place(squares);
  squares *= kernel.variance.value;
  if (slopes != nullptr) *slopes = squares;
  return squares;
}

template <class Values>
Values profile(const MaternKernel& kernel, Values squares, std::type_identity_t<Values>* slopes) {
  constexpr double farthest = 1e6;  // the value is zero long before, and an infinity would turn it into NaN
  constexpr double nearest = 1e-150;
  auto s = squares.array();
  s = (2 * kernel.nu * s.min(farthest)).sqrt();
  Values values = squares;
  decay_in_place(values);
  values *= kernel.variance.value;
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
Values profile(const RationalQuadraticKernel& kernel, const Values& squares, std::type_identity_t<Values>* slopes) {
  Values values = kernel.alpha * (squares.array() / (2 * kernel.alpha)).log1p();
  decay_in_place(values);
  values *= kernel.variance.value;
  if (slopes != nullptr) *slopes = values.array() / (1 + squares.array() / (2 * kernel.alpha));
  return values;
}

template <class Kernel>
class RadialTerm final : public VectorTerm<Kernel> {
  using VectorTerm<Kernel>::kernel_;
  using VectorTerm<Kernel>::of_rows;

 public:
  using VectorTerm<Kernel>::VectorTerm;

  void describe(Parameters& parameters) const override {
    if constexpr (std::same_as<Kernel, MaternKernel>) {
      if (kernel_.nu != 0.5 && kernel_.nu != 1.5 && kernel_.nu != 2.5)
        reject(at_setting("nu"), " must be 0.5, 1.5 or 2.5, got ", kernel_.nu);
    } else if constexpr (std::same_as<Kernel, RationalQuadraticKernel>) {
      parameters.add("alpha", kernel_.alpha, kernel_.alpha_bounds, Role::shape);
    }
    parameters.add("length_scale", kernel_.length_scale, kernel_.length_scale_bounds);
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    const Vector factors = inverse_lengths(kernel_.length_scale, pairs.left.features());
    return profile(kernel_, squared_distances(of_rows(pairs), factors), nullptr);
  }

  [[nodiscard]] FewValues beside(const Points& points, Range some, const Line& x) const override {
    VectorMap factors = scratch_vector<LengthScale>(kernel_.length_scale.size());
    for (Index j = 0; j < factors.size(); ++j) factors[j] = 1 / kernel_.length_scale[j];
    const auto by = [&](const auto& factor) {
      return profile(kernel_, for_few(points, some, [&](const Line& z) { return squared_distance(x, z, factor); }),
                     nullptr);
    };
    return factors.size() == 1 ? by([common = factors[0]](Index) { return common; }) : by(factors);
  }

  void differentiate(const SamplePairs& samples, const Matrix& W, double*& gradient) const override {
    const PointPairs pairs = of_rows(samples);
    const Vector factors = inverse_lengths(kernel_.length_scale, pairs.left.features());
    const Matrix squares = squared_distances(pairs, factors);
    Matrix slopes;
    const Matrix values = profile(kernel_, squares, &slopes);
    slopes.array() *= W.array();
    if constexpr (std::same_as<Kernel, RationalQuadraticKernel>) {
      const Array logs = kernel_.alpha * (squares.array() / (2 * kernel_.alpha)).log1p();
      *gradient++ += (slopes.array() * squares.array() / 2 - W.array() * values.array() * logs).sum();
    }
    if (kernel_.length_scale.size() == 1) {
      *gradient += slopes.cwiseProduct(squares).sum();
    } else {
      add_weighted_squares(pairs, factors, slopes, gradient);
    }
    gradient += kernel_.length_scale.size();
    *gradient++ += W.cwiseProduct(values).sum();
  }

  void add_slope(const SamplePairs& samples, const Matrix& W, Vector& slope) const override {
    const PointPairs pairs = of_rows(samples);
    if constexpr (std::same_as<Kernel, MaternKernel>) {
      if (kernel_.nu == 0.5)
        reject("gradient needs a kernel with a derivative, which ", at_setting("nu"), " = 0.5 has not");
    }
    const Vector factors = inverse_lengths(kernel_.length_scale, pairs.left.features());
    Matrix slopes;
    profile(kernel_, squared_distances(pairs, factors), &slopes);
    for (Index i = 0; i < pairs.rows(); ++i) {
      for_both(pairs.right[pairs.b.first], pairs.left[pairs.a.first + i], [&](Index j, double x, double z) {
        slope[j] -= W(i) * slopes(i) * ((x - z) * factors[j]) * factors[j];
      });
    }
  }
};

RIDGELINE_INLINE SharedTerm KernelRules<GaussianKernel>::term(GaussianKernel& kernel, OnVectors /*samples*/) {
  return std::make_shared<RadialTerm<GaussianKernel>>(kernel);
}

RIDGELINE_INLINE SharedTerm KernelRules<MaternKernel>::term(MaternKernel& kernel, OnVectors /*samples*/) {
  return std::make_shared<RadialTerm<MaternKernel>>(kernel);
}

RIDGELINE_INLINE SharedTerm KernelRules<RationalQuadraticKernel>::term(RationalQuadraticKernel& kernel,
                                                                       OnVectors /*samples*/) {
  return std::make_shared<RadialTerm<RationalQuadraticKernel>>(kernel);
}

}  // namespace ridgeline::detail
