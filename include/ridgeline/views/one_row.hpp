#pragma once

// A single sample, for the calls that must not allocate.

#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// A `std::array`, `std::span` or `std::vector` of floats or doubles.
template <class T>
concept NumberList = List<T> && std::floating_point<typename T::value_type> && requires(const T& x) { x.data(); };

template <class T>
concept OneRow = DesignMatrix<T> || NumberList<T>;

/// A list as an Eigen row, and anything else as it is.
template <class Sample>
decltype(auto) as_eigen(const Sample& x) {
  if constexpr (NumberList<Sample>) {
    return Eigen::Map<const Eigen::RowVectorX<typename Sample::value_type>>(x.data(), std::ssize(x));
  } else {
    return (x);
  }
}

template <OneRow Row>
using ScalarOfRow = ScalarOf<std::remove_cvref_t<decltype(as_eigen(std::declval<const Row&>()))>>;

/// The number of entries of a row or a column.
template <DesignMatrix Row>
Index length_of(const Row& x) {
  if (x.rows() != 1 && (x.cols() != 1 || Mixed<Row>))
    reject("x must be one sample, but is ", x.rows(), " x ", x.cols());
  return x.rows() * x.cols();
}

/// Room of the calling thread's own, which it keeps for its next call. Each `Tag` has another.
template <class Tag, class T = double>
T* scratch(Index size) {
  static thread_local std::unique_ptr<T[]> room;
  static thread_local Index held = 0;
  if (size > held) {
    room = std::make_unique_for_overwrite<T[]>(size);
    held = size;
  }
  return room.get();
}

template <class Tag>
VectorMap scratch_vector(Index size) {
  return {scratch<Tag>(size), size};
}

/// Copies a dense row or column to `out`, which has its length.
template <Dense Row, class Out>
void copy_row(const Row& x, Out&& out) {
  for (Index j = 0; j < out.size(); ++j) {
    if constexpr (Row::IsVectorAtCompileTime)
      out[j] = static_cast<double>(x(j));
    else
      out[j] = static_cast<double>(x.rows() == 1 ? x(0, j) : x(j, 0));
  }
}

[[noreturn]] inline void reject_not_finite(const double* x, Index size) {
  const double* bad = std::find_if(x, x + size - 1, [](double value) { return !std::isfinite(value); });
  reject(at_entry("x", bad - x), " is ", *bad);
}

/// A checked copy of a row or a column, which lasts until the thread's next call of this.
template <DesignMatrix Row>
Line line_of(const Row& x) {
  const Index length = length_of(x);
  auto* values = scratch<Line>(length);
  if constexpr (Dense<Row>) {
    copy_row(x, VectorMap(values, length));
    if (length > 0 && (0 * ConstVectorMap(values, length)).sum() != 0) reject_not_finite(values, length);
    return {values, nullptr, length};
  } else {
    if (length >= std::numeric_limits<std::int32_t>::max()) reject("a sparse x must have under 2^31 entries");
    auto* positions = scratch<Line, std::int32_t>(length);
    Index size = 0;
    const auto keep = [&](Index j, double value) {
      if (value == 0) return;
      if (size > 0 && j <= positions[size - 1]) reject("the indices of x must increase");
      positions[size] = static_cast<std::int32_t>(j);
      values[size++] = value;
    };
    if constexpr (Mixed<Row>) {
      for_each_in_row(x, 0, keep);
    } else {
      for_each_entry(x, {0, x.outerSize()}, [&](Index row, Index col, double value) { keep(row + col, value); }, [] {});
    }
    return {values, positions, size};
  }
}

}  // namespace ridgeline::detail
