#pragma once

// Ways to join the results of two sets of rows. They are all that a solver asks of rows that are not at hand.

#include <algorithm>
#include <ridgeline/linalg/qr.hpp>

namespace ridgeline::detail {

/// Makes `total` the result for its own rows and those of `part`, which it may destroy.
using Merge = FunctionRef<void(Matrix& total, Matrix& part)>;

/// The same, where a matrix without rows stands for no data.
inline void merge_into(Matrix& total, Matrix part, Merge merge) {
  if (total.rows() == 0) {
    total = std::move(part);
  } else if (part.rows() > 0) {
    merge(total, part);
  }
}

inline constexpr auto by_sum = [](Matrix& total, Matrix& part) { add_scaled(total, 1, part); };

inline constexpr auto by_max = [](Matrix& total, Matrix& part) {
  for (Index i = 0; i < total.size(); ++i) total(i) = std::max(total(i), part(i));
};

/// The columns of one after those of the other.
inline constexpr auto by_columns = [](Matrix& total, Matrix& part) {
  Matrix both(total.rows(), total.cols() + part.cols());
  std::copy_n(part.data(), part.size(), std::copy_n(total.data(), total.size(), both.data()));
  total = std::move(both);
};

inline Matrix as_column(std::initializer_list<double> numbers) {
  return to_matrix({numbers.begin(), std::ssize(numbers)}, std::ssize(numbers));
}

/// The entries of `values` and then `last`, in one column.
inline Matrix with_last(ConstView values, double last) {
  Matrix all = allocate(values.size() + 1, 1);
  assign(all, values);
  all(values.size()) = last;
  return all;
}

}  // namespace ridgeline::detail
