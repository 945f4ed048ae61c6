#pragma once

#include <Eigen/SparseCore>
#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

class MixedMatrix;

namespace detail {

// Declared only: a call is well formed for a class that derives from the base, under any name.
template <class Derived>
void as_dense(const Eigen::DenseBase<Derived>&);
template <class Derived>
void as_sparse(const Eigen::SparseMatrixBase<Derived>&);

template <class T>
concept Dense = requires(const T& X) { detail::as_dense(X); };

template <class T>
concept Sparse = requires(const T& X) { detail::as_sparse(X); };

template <class T>
concept Mixed = std::same_as<std::remove_cv_t<T>, MixedMatrix>;

/// A `std::vector`, `std::array` or `std::span`.
template <class T>
concept List = !Dense<T> && requires(const T& list) {
  typename T::value_type;
  list.size();
  list[0];
};

/// Each source has a `fit_source(settings, source, options)`, which this base lets an estimator find.
struct RowSourceBase {};

template <class Data>
struct CheckedScalar {
  using Type = std::remove_const_t<typename Data::Scalar>;
  static_assert(std::same_as<Type, float> || std::same_as<Type, double>,
                "X must hold float or double: pass X.cast<double>()");
};

template <class Data>
  requires requires { typename Data::Scalar; }
using ScalarOf = typename CheckedScalar<Data>::Type;

}  // namespace detail

/// Any Eigen matrix, map, block or expression, dense or sparse; or a `MixedMatrix`. A row is a sample.
template <class T>
concept DesignMatrix = detail::Dense<T> || detail::Sparse<T> || detail::Mixed<T>;

/// Rows that are not all in memory: an `Accumulator`, `Chunks`, or an MPI `Shard`.
template <class T>
concept RowSource = std::is_base_of_v<detail::RowSourceBase, T>;

/// Regression targets: an Eigen vector, a `std::vector` of numbers, or a matrix with a column an output.
template <class T>
concept Targets = detail::Dense<T> || (detail::List<T> && std::is_arithmetic_v<typename T::value_type>);

namespace detail {

/// What lies inside any transposes, and any views as an array or a matrix.
template <class T>
struct Unwrapped {
  using Type = T;
};
template <class T>
struct Unwrapped<Eigen::Transpose<T>> : Unwrapped<std::remove_const_t<T>> {};
template <class T>
struct Unwrapped<Eigen::ArrayWrapper<T>> : Unwrapped<std::remove_const_t<T>> {};
template <class T>
struct Unwrapped<Eigen::MatrixWrapper<T>> : Unwrapped<std::remove_const_t<T>> {};

template <class Derived>
void as_stored(const Eigen::PlainObjectBase<Derived>&);
template <class Derived>
void as_stored(const Eigen::MapBase<Derived, Eigen::ReadOnlyAccessors>&);
template <class Nested, int Rows, int Cols, int Order>
void as_reshaped(const Eigen::Reshaped<Nested, Rows, Cols, Order>&);

/// A dense matrix whose entries lie in memory at two strides. Eigen 3.4's own flag also claims that of an indexed view.
template <class T>
concept Stored = requires(const typename Unwrapped<T>::Type& X) { detail::as_stored(X); };

/// `X`, in a form that is safe to read by row and column. When Eigen 3.4 reshapes a vector that has a stride, it leaves
/// that stride out of the distance between columns.
template <Dense Data>
decltype(auto) readable(const Data& X) {
  if constexpr (Stored<Data> && !Data::IsVectorAtCompileTime &&
                requires(const typename Unwrapped<Data>::Type& inner) { detail::as_reshaped(inner); }) {
    using Plain = Eigen::Matrix<typename Data::Scalar, Eigen::Dynamic, Eigen::Dynamic,
                                Data::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor>;
    using Strides = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
    return Eigen::Map<const Plain, 0, Strides>(X.data(), X.rows(), X.cols(),
                                               Strides(X.innerStride() * X.innerSize(), X.innerStride()));
  } else {
    return (X);
  }
}

/// 1 if the type shows that there is one output, else `Eigen::Dynamic`.
template <class Y>
inline constexpr int outputs_of = 1;
template <Dense Y>
inline constexpr int outputs_of<Y> = Y::IsVectorAtCompileTime ? 1 : Eigen::Dynamic;

/// `y`, checked, as a matrix with `rows` rows.
template <Targets Y>
Matrix checked_targets(const Y& y, Index rows, const char* name = "y") {
  Matrix targets;
  if constexpr (Dense<Y>) targets = large_matrix(y.rows(), y.cols());
  if constexpr (!Dense<Y>) {
    targets.resize(static_cast<Index>(y.size()), 1);
    for (Index i = 0; i < targets.rows(); ++i) targets(i) = static_cast<double>(y[i]);
  } else if constexpr (Y::RowsAtCompileTime == 1) {
    targets = y.transpose().template cast<double>();
  } else {
    targets = readable(y).template cast<double>();
  }
  check_rows(name, targets.rows(), rows);
  if (targets.cols() == 0) reject(name, " is empty: it has no columns");
  check_finite(name, targets);
  return targets;
}

}  // namespace detail
}  // namespace ridgeline
