#pragma once

#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/engine/kernels/suffix_automaton.hpp>
#include <ridgeline/kernels/string_kernels.hpp>

namespace ridgeline::detail {

/// The sum over each pair's equal substrings of a weight that depends on their length.
template <class Kernel>
class SubstringTerm final : public KernelTerm {
  static constexpr bool decays = std::same_as<Kernel, AllSubstringsKernel>;

 public:
  SubstringTerm(Kernel& kernel, OnStrings strings) : kernel_(kernel), strings_(strings) {}

  void describe(Parameters& parameters) const override {
    if constexpr (decays) {
      parameters.add("decay", kernel_.decay, kernel_.decay_bounds, Role::shape);
    } else {
      check_at_least("length", kernel_.length, 1);
    }
    parameters.add("variance", kernel_.variance, kernel_.variance_bounds, Role::amplitude);
  }

  [[nodiscard]] Matrix values(const SamplePairs& pairs) const override { return sums(pairs, false); }

  void differentiate(const SamplePairs& pairs, const Matrix& W, double*& gradient) const override {
    if (decays) *gradient++ += W.cwiseProduct(sums(pairs, true)).sum();
    *gradient++ += W.cwiseProduct(values(pairs)).sum();
  }

 private:
  [[nodiscard]] double weight(Index length) const {
    if constexpr (decays) {
      return kernel_.variance.value * std::pow(kernel_.decay, static_cast<double>(length));
    } else {
      return length == kernel_.length ? kernel_.variance.value : 0.0;
    }
  }

  /// Times their lengths, the weights give the derivative by the logarithm of the decay.
  [[nodiscard]] Matrix sums(const SamplePairs& pairs, bool times_length) const {
    std::vector<SuffixAutomaton::Text> right(pairs.b.size);
    for (Index k = 0; k < pairs.b.size; ++k) right[k] = strings_.symbols(pairs.right, pairs.b.first + k);
    std::vector<double> totals{0};
    Matrix block(pairs.rows(), pairs.cols());
    for (Index i = 0; i < block.rows(); ++i) {
      const SuffixAutomaton::Text text = strings_.symbols(pairs.left, pairs.a.first + i);
      for (Index p = std::ssize(totals); p <= std::ssize(text); ++p)
        totals.push_back(totals.back() + (times_length ? static_cast<double>(p) : 1.0) * weight(p));
      const SuffixAutomaton automaton(text, totals);
      for (Index k = 0; k < block.cols(); ++k) block(i, k) = automaton.shared_weight(right[pairs.partner(i, k)]);
    }
    return block;
  }

  Kernel& kernel_;
  OnStrings strings_;
};

RIDGELINE_INLINE SharedTerm KernelRules<SpectrumKernel>::term(SpectrumKernel& kernel, OnStrings samples) {
  return std::make_shared<SubstringTerm<SpectrumKernel>>(kernel, samples);
}

RIDGELINE_INLINE SharedTerm KernelRules<AllSubstringsKernel>::term(AllSubstringsKernel& kernel, OnStrings samples) {
  return std::make_shared<SubstringTerm<AllSubstringsKernel>>(kernel, samples);
}

}  // namespace ridgeline::detail
