#pragma once

#include <ridgeline/core/inputs.hpp>

namespace ridgeline {

/// One length for all features, or one for each: `2.0`, `{1.0, 50.0}`, an Eigen vector or a `std::vector`.
class LengthScale {
 public:
  LengthScale(double length = 1) : lengths_{length} {}
  LengthScale(std::initializer_list<double> lengths) : lengths_(lengths) {}
  LengthScale(std::vector<double> lengths) : lengths_(std::move(lengths)) {}

  template <detail::Dense Lengths>
  LengthScale(const Lengths& lengths) {
    const auto& plain = lengths.eval();
    lengths_.assign(plain.data(), plain.data() + plain.size());
  }

  [[nodiscard]] Eigen::Index size() const { return std::ssize(lengths_); }

  /// The length of feature `j`.
  [[nodiscard]] double operator[](Eigen::Index j) const { return lengths_[size() == 1 ? 0 : j]; }
  double& operator[](Eigen::Index j) { return lengths_[size() == 1 ? 0 : j]; }

 private:
  std::vector<double> lengths_;
};

namespace detail {

void check_lengths(const LengthScale& lengths, Index features);

/// 1 / length, checked, for each of `features` features.
Vector inverse_lengths(const LengthScale& lengths, Index features);

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inputs/length_scale.ipp>
#endif
