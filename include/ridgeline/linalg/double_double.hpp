#pragma once

#include <cmath>

namespace ridgeline::detail {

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
    lo += std::fma(a, b.hi, -product) + a * b.lo;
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
