#pragma once

#include <ridgeline/engine/erased_kernel.hpp>
#include <ridgeline/engine/kernels/kernel_term.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void ErasedKernel::check(Index features) const { static_cast<void>(term_->parameters(features)); }

RIDGELINE_INLINE bool ErasedKernel::works_in_place() const { return term_->has_beside(); }

RIDGELINE_INLINE double ErasedKernel::value(const Samples& x, const Samples& z) const {
  if (x.features() != z.features()) reject("the two samples have ", x.features(), " and ", z.features(), " entries");
  check(x.features());
  return term_->checked_values({x, {0, 1}, z, {0, 1}, true})(0);
}

class FunctionTerm final : public KernelTerm {
 public:
  explicit FunctionTerm(PairFunction function) : function_(std::move(function)) {}

  void describe(Parameters& /*parameters*/) const override {}
  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override { return function_(pairs); }
  void differentiate(const SamplePairs& /*pairs*/, const Matrix& /*W*/, double*& /*gradient*/) const override {}
  [[nodiscard]] bool is_users() const override { return true; }

 private:
  PairFunction function_;
};

class ScaledTerm final : public KernelTerm {
 public:
  ScaledTerm(PairFunction function, FromData<double>& variance, const Bounds& bounds)
      : function_(std::move(function)), variance_(variance), bounds_(bounds) {}

  void describe(Parameters& parameters) const override {
    parameters.add("variance", variance_, bounds_, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override { return variance_.value * function_(pairs); }

  void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const override {
    *gradient++ += W.cwiseProduct(values(pairs)).sum();
  }

 private:
  PairFunction function_;
  FromData<double>& variance_;
  Bounds bounds_;
};

RIDGELINE_INLINE SharedTerm function_term(PairFunction function) {
  return std::make_shared<FunctionTerm>(std::move(function));
}

RIDGELINE_INLINE SharedTerm scaled_term(PairFunction function, FromData<double>& variance, const Bounds& bounds) {
  return std::make_shared<ScaledTerm>(std::move(function), variance, bounds);
}

}  // namespace ridgeline::detail
