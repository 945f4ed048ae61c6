#pragma once

#include <cmath>
#include <ridgeline/core/build_checks.hpp>

namespace ridgeline::detail {

/// Exactly `a * b - product`, where `product` is their rounded product.
inline double error_of_product(double a, double b, double product) {
#if defined(__MINGW32__) && !defined(__FMA__)
  // MinGW's own fma is not exact. Halves of 26 bits multiply without error (Dekker, 1971).
  const auto upper_half = [](double x) {
    const double shifted = (0x1p27 + 1) * x;
    return std::isfinite(shifted) ? shifted - (shifted - x) : x;
  };
  const double a1 = upper_half(a);
  const double b1 = upper_half(b);
  return (a1 * b1 - product) + a1 * (b - b1) + (a - a1) * b1 + (a - a1) * (b - b1);
#else
  return std::fma(a, b, -product);
#endif
}

/// A number held as `hi + lo`, good to about 32 digits. Sums of products in it are as accurate as if
/// computed in twice the precision (Ogita, Rump and Oishi, 2005).
struct DoubleDouble {
  double hi = 0;
  double lo = 0;

  void add(double x) {
    const double sum = hi + x;
    const double taken = sum - hi;
    lo += (hi - (sum - taken)) + (x - taken);
    hi = sum;
  }

  void add_product(double a, DoubleDouble b) {
    const double product = a * b.hi;
    lo += error_of_product(a, b.hi, product) + a * b.lo;
    add(product);
  }

  /// The same number with `lo` below the last digit of `hi`.
  [[nodiscard]] DoubleDouble normalized() const {
    DoubleDouble result{hi, 0};
    result.add(lo);
    return result;
  }

  [[nodiscard]] double rounded() const { return hi + lo; }
};

}  // namespace ridgeline::detail
