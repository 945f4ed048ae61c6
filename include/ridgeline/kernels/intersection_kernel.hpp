#pragma once

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// variance times the number of elements that two sets share. A set is any container of things with `<`; a repeated
/// element counts once.
struct IntersectionKernel {
  [[no_unique_address]] detail::ByName by_name{};
  FromData<double> variance = detail::left_out(1.0);
  Bounds variance_bounds{};

  static void list_settings(auto& self, auto& list) {
    list("variance", self.variance)("variance_bounds", self.variance_bounds);
  }

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <>
struct KernelRules<IntersectionKernel> {
  template <class Set>
  static SharedTerm term(IntersectionKernel& kernel, std::type_identity<Set> /*samples*/) {
    static_assert(!std::is_void_v<Set>, "this kernel compares sets: give X as a std::vector of them");
    return scaled_term(counts<Set>, kernel.variance, kernel.variance_bounds);
  }

 private:
  template <class Set>
  static Matrix counts(const SamplePairs& pairs) {
    const auto left = sorted<Set>(pairs.left, pairs.a);
    const auto right = sorted<Set>(pairs.right, pairs.b);
    return pairs.each([&](Index i, Index k) {
      double shared = 0;
      auto other = right[k].begin();
      for (const auto& element : left[i]) {
        while (other != right[k].end() && *other < element) ++other;
        if (other != right[k].end() && !(element < *other)) ++shared;
      }
      return shared;
    });
  }

  template <class Set>
  static auto sorted(const Samples& sets, Range some) {
    std::vector<std::vector<typename Set::value_type>> lists;
    for (Index i = some.first; i < some.end(); ++i) {
      auto& list = lists.emplace_back(sets.item<Set>(i).begin(), sets.item<Set>(i).end());
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end(), [](const auto& a, const auto& b) { return !(a < b); }),
                 list.end());
    }
    return lists;
  }
};

}  // namespace detail
}  // namespace ridgeline
