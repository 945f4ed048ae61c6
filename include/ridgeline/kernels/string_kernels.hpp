#pragma once

// Kernels that count shared substrings, in time linear in the two lengths. A string is any container of characters or
// integers: `std::string` is compared byte by byte, and `std::u32string` character by character.

#include <ridgeline/engine/kernels/suffix_automaton.hpp>
#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// The p-spectrum kernel: variance times the number of pairs of equal substrings, one from each string, of this length.
struct SpectrumKernel {
  [[no_unique_address]] detail::ByName by_name{};
  int length = 3;
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance times the sum over all lengths p >= 1 of decay^p times the p-spectrum kernel.
struct AllSubstringsKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double decay = 0.5;
  Bounds decay_bounds{0, 1};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

/// For each pair, the sum of `weight(p)` over their equal substrings, where p is the length.
template <class Samples>
Matrix shared_substrings(const Pairs<Samples>& pairs, FunctionRef<double(Index)> weight) {
  static_assert(
      requires { requires std::integral<typename Samples::value_type::value_type>; },
      "this kernel compares strings: give X as a std::vector of them");
  Index longest = 0;
  for (Index i = pairs.a.first; i < pairs.a.end(); ++i) longest = std::max<Index>(longest, std::ssize(pairs.left[i]));
  Vector totals = Vector::Zero(longest + 1);
  for (Index p = 1; p <= longest; ++p) totals[p] = totals[p - 1] + weight(p);
  Matrix values(pairs.rows(), pairs.cols());
  for (Index i = 0; i < values.rows(); ++i) {
    const SuffixAutomaton automaton(pairs.left[pairs.a.first + i], totals);
    for (Index k = 0; k < values.cols(); ++k) {
      values(i, k) = automaton.shared_weight(pairs.right[pairs.b.first + pairs.partner(i, k)]);
    }
  }
  return values;
}

template <std::same_as<SpectrumKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    check_at_least("length", kernel.length, 1);
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    return shared_substrings(pairs, [&](Index p) { return p == kernel.length ? kernel.variance : 0.0; });
  }

  template <class Samples>
  static void differentiate(const Kernel& kernel, const Pairs<Samples>& pairs, const Matrix& W, double*& gradient) {
    *gradient++ += W.cwiseProduct(values(kernel, pairs)).sum();
  }
};

template <std::same_as<AllSubstringsKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    parameters.add("decay", kernel.decay, kernel.decay_bounds, Role::shape);
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    return shared_substrings(pairs, [&](Index p) { return weight(kernel, p); });
  }

  template <class Samples>
  static void differentiate(const Kernel& kernel, const Pairs<Samples>& pairs, const Matrix& W, double*& gradient) {
    *gradient++ += W.cwiseProduct(shared_substrings(pairs, [&](Index p) {
                      return static_cast<double>(p) * weight(kernel, p);
                    })).sum();
    *gradient++ += W.cwiseProduct(values(kernel, pairs)).sum();
  }

 private:
  static double weight(const Kernel& kernel, Index p) {
    return kernel.variance * std::pow(kernel.decay, static_cast<double>(p));
  }
};

}  // namespace detail
}  // namespace ridgeline
