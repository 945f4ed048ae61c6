#pragma once

#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/kernels/composite_kernels.hpp>

namespace ridgeline::detail {

/// It never reads the samples, so it serves lists too.
class ConstantTerm final : public VectorTerm<ConstantKernel> {
 public:
  using VectorTerm::VectorTerm;

  void describe(Parameters& parameters) const override {
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    return Matrix::Constant(pairs.rows(), pairs.cols(), kernel_.variance.value);
  }

  [[nodiscard]] FewValues beside(const Points& /*points*/, Range some, const Line& /*x*/) const override {
    return FewValues::Constant(some.size, kernel_.variance.value);
  }

  void differentiate(const SamplePairs& /*pairs*/, const Matrix& W, double*& gradient) const override {
    *gradient++ += kernel_.variance.value * W.sum();
  }

  void add_slope(const SamplePairs& /*pairs*/, const Matrix& /*W*/, Vector& /*slope*/) const override {}
};

class CompositeTerm final : public KernelTerm {
 public:
  CompositeTerm(SharedTerm left, SharedTerm right, bool is_sum)
      : left_(std::move(left)), right_(std::move(right)), is_sum_(is_sum) {}

  void describe(Parameters& parameters) const override {
    const std::string outer = parameters.prefix;
    parameters.prefix = outer + "left.";
    left_->describe(parameters);
    parameters.prefix = outer + "right.";
    right_->describe(parameters);
    parameters.prefix = outer;
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override {
    Matrix result = left_->values(pairs);
    const Matrix other = right_->values(pairs);
    if (is_sum_) result += other;
    if (!is_sum_) result.array() *= other.array();
    return result;
  }

  [[nodiscard]] bool has_beside() const override { return left_->has_beside() && right_->has_beside(); }

  [[nodiscard]] FewValues beside(const Points& points, Range some, const Line& x) const override {
    const FewValues left = left_->beside(points, some, x);
    const FewValues right = right_->beside(points, some, x);
    return is_sum_ ? FewValues(left + right) : FewValues(left.cwiseProduct(right));
  }

  void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const override {
    left_->differentiate(pairs, weighted_by(*right_, pairs, W), gradient);
    right_->differentiate(pairs, weighted_by(*left_, pairs, W), gradient);
  }

  void add_slope(const SamplePairs& pairs, const Matrix& W, Vector& slope) const override {
    left_->add_slope(pairs, weighted_by(*right_, pairs, W), slope);
    right_->add_slope(pairs, weighted_by(*left_, pairs, W), slope);
  }

 private:
  /// The product rule.
  [[nodiscard]] Matrix weighted_by(const KernelTerm& other, const SamplePairs& pairs, Matrix W) const {
    if (!is_sum_) W.array() *= other.values(pairs).array();
    return W;
  }

  SharedTerm left_;
  SharedTerm right_;
  bool is_sum_;
};

RIDGELINE_INLINE SharedTerm constant_term(ConstantKernel& kernel) { return std::make_shared<ConstantTerm>(kernel); }

RIDGELINE_INLINE SharedTerm composite_term(SharedTerm left, SharedTerm right, bool is_sum) {
  return std::make_shared<CompositeTerm>(std::move(left), std::move(right), is_sum);
}

}  // namespace ridgeline::detail
