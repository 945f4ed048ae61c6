#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/linalg/double_double.hpp>

namespace ridgeline::detail {

/// The total weight, the mean and the standard deviation of one column over some rows.
struct Moments {
  static constexpr Index size = 4;  ///< as a column of a matrix

  double weight = 0;
  DoubleDouble mean{};
  double deviation = 0;

  static Moments read(const Matrix& A, Index j) { return {A(0, j), {A(1, j), A(2, j)}, A(3, j)}; }

  void write(Matrix& A, Index j) const {
    A(0, j) = weight;
    A(1, j) = mean.hi;
    A(2, j) = mean.lo;
    A(3, j) = deviation;
  }

  /// How far the mean of `other` lies above this one. It keeps its digits where both are far from zero.
  [[nodiscard]] double distance_to(const Moments& other) const {
    return (other.mean.hi - mean.hi) + (other.mean.lo - mean.lo);
  }

  /// Those of both sets of rows (Chan, Golub and LeVeque, 1979). A constant column stays exactly constant.
  [[nodiscard]] Moments joined(const Moments& other) const {
    if (other.weight > weight) return other.joined(*this);
    if (other.weight == 0) return *this;
    Moments both{weight + other.weight, mean};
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
inline constexpr auto by_moments = [](Matrix& total, const Matrix& part) {
  for (Index j = 0; j < total.cols(); ++j) Moments::read(total, j).joined(Moments::read(part, j)).write(total, j);
};

}  // namespace ridgeline::detail
