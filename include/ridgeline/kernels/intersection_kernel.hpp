#pragma once

#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {

/// variance times the number of elements that two sets share. A set is any container of things with `<`; a repeated
/// element counts once.
struct IntersectionKernel {
  [[no_unique_address]] detail::ByName by_name{};
  double variance = 1;
  Bounds variance_bounds{};

  [[nodiscard]] double operator()(const auto& x, const auto& z) const { return detail::kernel_value(*this, x, z); }
};

namespace detail {

template <std::same_as<IntersectionKernel> Kernel>
struct KernelRules<Kernel> {
  static void describe(Kernel& kernel, Parameters& parameters) {
    parameters.add("variance", kernel.variance, kernel.variance_bounds, Role::amplitude);
  }

  template <class Samples>
  static Matrix values(const Kernel& kernel, const Pairs<Samples>& pairs) {
    static_assert(!std::same_as<Samples, Points>, "this kernel compares sets: give X as a std::vector of them");
    const auto left = sorted(pairs.left, pairs.a);
    const auto right = sorted(pairs.right, pairs.b);
    return pairs.each([&](Index i, Index k) {
      double shared = 0;
      auto other = right[k].begin();
      for (const auto& element : left[i]) {
        while (other != right[k].end() && *other < element) ++other;
        if (other != right[k].end() && !(element < *other)) ++shared;
      }
      return kernel.variance * shared;
    });
  }

  template <class Samples>
  static void differentiate(const Kernel& kernel, const Pairs<Samples>& pairs, const Matrix& W, double*& gradient) {
    *gradient++ += W.cwiseProduct(values(kernel, pairs)).sum();
  }

 private:
  template <class Set>
  static auto sorted(const std::vector<Set>& sets, Range some) {
    std::vector<std::vector<typename Set::value_type>> lists;
    for (Index i = some.first; i < some.end(); ++i) {
      auto& list = lists.emplace_back(sets[i].begin(), sets[i].end());
      std::sort(list.begin(), list.end());
      list.erase(std::unique(list.begin(), list.end(), [](const auto& a, const auto& b) { return !(a < b); }),
                 list.end());
    }
    return lists;
  }
};

}  // namespace detail
}  // namespace ridgeline
