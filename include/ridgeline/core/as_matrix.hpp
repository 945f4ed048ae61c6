#pragma once

// Numbers that are in no Eigen matrix, as an X.

#include <ridgeline/core/inputs.hpp>

namespace ridgeline {
namespace detail {

template <class Scalar, int order>
auto view_as_matrix(const Scalar* data, Index rows, Index cols, std::optional<std::size_t> size = {}) {
  check_view(data, rows, cols, size);
  return Eigen::Map<const Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, order>>(data, rows, cols);
}

}  // namespace detail

/// A view of numbers that lie one row after the other. They must outlive it.
///
///     auto model = ridgeline::Ridge{}.fit(ridgeline::as_rows(pointer, 100, 4), y);
template <std::floating_point Scalar>
[[nodiscard]] auto as_rows(const Scalar* data, Eigen::Index rows, Eigen::Index cols) {
  return detail::view_as_matrix<Scalar, Eigen::RowMajor>(data, rows, cols);
}

/// The same for a `std::span`, `std::vector` or `std::array`, whose size it checks.
template <detail::List Values>
[[nodiscard]] auto as_rows(const Values& values, Eigen::Index rows, Eigen::Index cols) {
  return detail::view_as_matrix<typename Values::value_type, Eigen::RowMajor>(values.data(), rows, cols, values.size());
}

/// A view of numbers that lie one column after the other.
template <std::floating_point Scalar>
[[nodiscard]] auto as_columns(const Scalar* data, Eigen::Index rows, Eigen::Index cols) {
  return detail::view_as_matrix<Scalar, Eigen::ColMajor>(data, rows, cols);
}

template <detail::List Values>
[[nodiscard]] auto as_columns(const Values& values, Eigen::Index rows, Eigen::Index cols) {
  return detail::view_as_matrix<typename Values::value_type, Eigen::ColMajor>(values.data(), rows, cols, values.size());
}

/// A copy of a list of rows, such as a `std::vector<std::vector<double>>`.
template <detail::List Rows>
  requires Targets<typename Rows::value_type>
[[nodiscard]] auto as_rows(const Rows& rows) {
  using Scalar = std::conditional_t<std::same_as<typename Rows::value_type::value_type, float>, float, double>;
  const Eigen::Index cols = rows.size() > 0 ? std::ssize(rows[0]) : 0;
  Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> X(std::ssize(rows), cols);
  for (Eigen::Index i = 0; i < X.rows(); ++i) {
    if (std::ssize(rows[i]) != cols)
      detail::reject(detail::at_row(i), " has ", rows[i].size(), " numbers, but the first has ", cols);
    for (Eigen::Index j = 0; j < cols; ++j) X(i, j) = static_cast<Scalar>(rows[i][j]);
  }
  return X;
}

}  // namespace ridgeline
