#pragma once

#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/kernels/product_kernels.hpp>

namespace ridgeline::detail {

class LinearTerm final : public VectorTerm<LinearKernel> {
 public:
  using VectorTerm::VectorTerm;

  void describe(Parameters& parameters) const override {
    if (kernel_.A.size() > 0 && kernel_.A.cols() != parameters.features) {
      reject(at_setting("A"), " has ", kernel_.A.cols(), " columns but X has ", parameters.features);
    }
    check_finite("A", kernel_.A);
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    if (kernel_.A.size() == 0) return kernel_.variance.value * inner_products(of_rows(pairs));
    const Points rows(kernel_.A);
    const Points left = points_in_columns(inner_products({rows, {0, rows.size()}, pairs.left.points(), pairs.a}));
    const Points right = points_in_columns(inner_products({rows, {0, rows.size()}, pairs.right.points(), pairs.b}));
    return kernel_.variance.value * inner_products({left, {0, pairs.a.size}, right, {0, pairs.b.size}, pairs.matched});
  }

  [[nodiscard]] FewValues beside(const Points& points, Range some, const Line& sample) const override {
    Line x = sample;
    if (kernel_.A.size() > 0) {  // x becomes A' A x
      VectorMap room = scratch_vector<LinearKernel>(kernel_.A.rows() + kernel_.A.cols());
      auto image = room.tail(kernel_.A.rows());
      image.setZero();
      x.for_each([&](Index j, double value) { image += value * kernel_.A.col(j); });
      for (Index j = 0; j < kernel_.A.cols(); ++j) room[j] = kernel_.A.col(j).dot(image);
      x = {room.data(), nullptr, kernel_.A.cols()};
    }
    return for_few(points, some, [&](const Line& z) { return kernel_.variance.value * inner_product(x, z); });
  }

  void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const override {
    *gradient++ += W.cwiseProduct(values(pairs)).sum();
  }

  void add_slope(const SamplePairs& samples, const Matrix& W, Vector& slope) const override {
    const PointPairs pairs = of_rows(samples);
    Vector sum = Vector::Zero(slope.size());
    for (Index i = 0; i < pairs.rows(); ++i)
      pairs.left[pairs.a.first + i].add_to(kernel_.variance.value * W(i), sum.data());
    slope += kernel_.A.size() > 0 ? Vector(kernel_.A.transpose() * (kernel_.A * sum)) : sum;
  }
};

class PolynomialTerm final : public VectorTerm<PolynomialKernel> {
 public:
  using VectorTerm::VectorTerm;

  void describe(Parameters& parameters) const override {
    check_at_least("degree", kernel_.degree, 1);
    parameters.add("offset", kernel_.offset, kernel_.offset_bounds, Role::offset);
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    return power(inner_products(of_rows(pairs)), kernel_.degree);
  }

  [[nodiscard]] FewValues beside(const Points& points, Range some, const Line& x) const override {
    return power(for_few(points, some, [&](const Line& z) { return inner_product(x, z); }), kernel_.degree);
  }

  void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const override {
    const Matrix inner = inner_products(of_rows(pairs));
    *gradient++ += kernel_.degree * kernel_.offset.value * W.cwiseProduct(power(inner, kernel_.degree - 1)).sum();
    *gradient++ += W.cwiseProduct(power(inner, kernel_.degree)).sum();
  }

  void add_slope(const SamplePairs& samples, const Matrix& W, Vector& slope) const override {
    const PointPairs pairs = of_rows(samples);
    const Matrix factors = kernel_.degree * W.cwiseProduct(power(inner_products(pairs), kernel_.degree - 1));
    for (Index i = 0; i < pairs.rows(); ++i) pairs.left[pairs.a.first + i].add_to(factors(i), slope.data());
  }

 private:
  /// By repeated squaring.
  template <class Values>
  [[nodiscard]] Values power(Values base, int exponent) const {
    base.array() += kernel_.offset.value;
    Values result = Values::Constant(base.rows(), base.cols(), kernel_.variance.value);
    for (; exponent > 0; exponent /= 2) {
      if (exponent % 2 == 1) result.array() *= base.array();
      if (exponent > 1) base.array() *= base.array();
    }
    return result;
  }
};

RIDGELINE_INLINE SharedTerm KernelRules<LinearKernel>::term(LinearKernel& kernel, OnVectors /*samples*/) {
  return std::make_shared<LinearTerm>(kernel);
}

RIDGELINE_INLINE SharedTerm KernelRules<PolynomialKernel>::term(PolynomialKernel& kernel, OnVectors /*samples*/) {
  return std::make_shared<PolynomialTerm>(kernel);
}

}  // namespace ridgeline::detail
