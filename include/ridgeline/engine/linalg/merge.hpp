#pragma once

// Ways to join the results of two sets of rows. They are all that a solver asks of rows that are not in memory.

#include <ridgeline/engine/linalg/qr.hpp>
#include <ridgeline/engine/merge.hpp>

namespace ridgeline::detail {

inline constexpr auto by_sum = [](Matrix& total, Matrix& other) { total += other; };

inline constexpr auto by_max = [](Matrix& total, Matrix& other) { total = total.cwiseMax(other); };

/// The columns of one after those of the other.
inline constexpr auto by_columns = [](Matrix& total, Matrix& other) {
  total.conservativeResize(total.rows(), total.cols() + other.cols());
  total.rightCols(other.cols()) = other;
};

inline Matrix as_column(std::initializer_list<double> numbers) {
  Matrix column(std::ssize(numbers), 1);
  std::copy(numbers.begin(), numbers.end(), column.data());
  return column;
}

/// The entries of `values` and then `last`, in one column.
inline Matrix with_last(const Matrix& values, double last) {
  Matrix all = large_matrix(values.size() + 1, 1);
  all << flat(values), last;
  return all;
}

}  // namespace ridgeline::detail
