#pragma once

// Kernels that count shared substrings, in time linear in the two lengths. A string is any container of characters or
// integers: `std::string` is compared byte by byte, and `std::u32string` character by character.

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// The p-spectrum kernel: variance times the number of pairs of equal substrings, one from each string, of this length.
struct SpectrumKernel {
  [[no_unique_address]] detail::ByName by_name{};
  int length = 3;
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("length", self.length)("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

/// variance times the sum over all lengths p >= 1 of decay^p times the p-spectrum kernel.
struct AllSubstringsKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double decay = 0.5;
  Bounds decay_bounds{0, 1};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("decay", self.decay)("decay_bounds", self.decay_bounds);
    list("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

/// Gives sample `i` as a string of integers.
struct OnStrings {
  template <class Item>
  OnStrings(std::type_identity<Item> /*samples*/) {
    static_assert(
        requires { requires std::integral<typename Item::value_type>; },
        "this kernel compares strings: give X as a std::vector of them");
    symbols = [](const Samples& samples, Index i) {
      return std::vector<std::int64_t>(samples.item<Item>(i).begin(), samples.item<Item>(i).end());
    };
  }

  std::vector<std::int64_t> (*symbols)(const Samples& samples, Index i) = nullptr;
};

template <>
struct KernelRules<SpectrumKernel> {
  static SharedTerm term(SpectrumKernel& kernel, OnStrings samples);
};

template <>
struct KernelRules<AllSubstringsKernel> {
  static SharedTerm term(AllSubstringsKernel& kernel, OnStrings samples);
};

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/string_kernels.ipp>
#endif
