#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/linalg/double_double.hpp>
#include <ridgeline/engine/linalg/rounding.hpp>

namespace ridgeline::detail {

/// The total weight, the mean and the standard deviation of one column over some rows.
struct Moments {
  static constexpr Index size = 5;  ///< as a column of a matrix

  double weight = 0;
  DoubleDouble mean{};
  double deviation = 0;
  double input_epsilon = 0;  ///< the rounding of the column's entries

  static Moments read(const Matrix& A, Index j) { return {A(0, j), {A(1, j), A(2, j)}, A(3, j), A(4, j)}; }

  void write(Matrix& A, Index j) const {
    A(0, j) = weight;
    A(1, j) = mean.hi;
    A(2, j) = mean.lo;
    A(3, j) = deviation;
    A(4, j) = input_epsilon;
  }

  /// How far the mean of `other` lies above this one. It keeps its digits where both are far from zero.
  [[nodiscard]] double distance_to(const Moments& other) const {
    return (other.mean.hi - mean.hi) + (other.mean.lo - mean.lo);
  }

  /// Those of both sets of rows (Chan, Golub and LeVeque, 1979). A constant column stays exactly constant.
  [[nodiscard]] Moments joined(const Moments& other) const {
    if (other.weight > weight) return other.joined(*this);
    if (other.weight == 0) return *this;
    Moments both{weight + other.weight, mean, 0, std::max(input_epsilon, other.input_epsilon)};
    if (deviation == 0 && other.deviation == 0 && equal_but_for_rounding(mean.hi, other.mean.hi, both.input_epsilon))
      return both;
    const double share = other.weight / both.weight;
    const double distance = distance_to(other);
    both.mean.add(share * distance);
    both.mean = both.mean.normalized();
    both.deviation = std::hypot(std::sqrt(1 - share) * deviation, std::sqrt(share) * other.deviation,
                                std::sqrt(share * (1 - share)) * distance);
    return both;
  }
};

/// The `Merge` for matrices of moments.
inline constexpr auto by_moments = [](Matrix& total, const Matrix& other) {
  for (Index j = 0; j < total.cols(); ++j) Moments::read(total, j).joined(Moments::read(other, j)).write(total, j);
};

}  // namespace ridgeline::detail
