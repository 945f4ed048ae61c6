#pragma once

#include <ridgeline/core/from_data.hpp>
#include <ridgeline/core/inputs.hpp>

namespace ridgeline {

/// One length for all features, or one for each: `2.0`, `{1.0, 50.0}`, an Eigen vector or a `std::vector`.
class LengthScale {
 public:
  /// Left out, the lengths come from the data. Where there is none to ask, they are 1.
  LengthScale() : lengths_{1}, is_given_(false) {}
  LengthScale(double length) : lengths_{length} {}
  LengthScale(FromData<double> length) : lengths_{length}, is_given_(length.is_given) {}
  LengthScale(std::initializer_list<double> lengths) : lengths_(lengths) {}
  LengthScale(std::vector<double> lengths) : lengths_(std::move(lengths)) {}

  template <detail::Dense Lengths>
  LengthScale(const Lengths& lengths) {
    const auto& plain = lengths.eval();
    lengths_.assign(plain.data(), plain.data() + plain.size());
  }

  [[nodiscard]] bool is_given() const { return is_given_ || lengths_[0] != 1; }
  [[nodiscard]] Eigen::Index size() const { return std::ssize(lengths_); }

  /// The length of feature `j`.
  [[nodiscard]] double operator[](Eigen::Index j) const { return lengths_[size() == 1 ? 0 : j]; }
  double& operator[](Eigen::Index j) { return lengths_[size() == 1 ? 0 : j]; }

 private:
  std::vector<double> lengths_;
  bool is_given_ = true;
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
