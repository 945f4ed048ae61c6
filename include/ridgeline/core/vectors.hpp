#pragma once

// The vector arithmetic of the solvers. Each Eigen expression type, and each place that inlines one, costs
// every user compile time; written directly, they would nearly double it. So the few that solvers need are
// compiled once, here, on views that any vector, matrix or column converts to.

#include <algorithm>
#include <cmath>
#include <ridgeline/core/huge_pages.hpp>
#include <ridgeline/core/types.hpp>
#include <type_traits>

namespace ridgeline::detail {

/// Adjacent numbers that someone else owns. A matrix is viewed column after column.
template <class T>
class BasicView {
  template <class Owner>
  using Source = std::conditional_t<std::is_const_v<T>, const Owner&, Owner&>;

 public:
  BasicView(T* data, Index size) : data_(data), size_(size) {}
  BasicView(Source<Vector> v) : BasicView(v.data(), v.size()) {}
  BasicView(Source<Matrix> A) : BasicView(A.data(), A.size()) {}
  operator BasicView<const T>() const
    requires(!std::is_const_v<T>)
  {
    return {data_, size_};
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] Index size() const { return size_; }
  T& operator[](Index i) const { return data_[i]; }
  [[nodiscard]] auto eigen() const { return Eigen::Map<std::remove_reference_t<Source<Vector>>>(data_, size_); }

 private:
  T* data_;
  Index size_;
};

using View = BasicView<double>;
using ConstView = BasicView<const double>;

inline View column(Matrix& A, Index j) { return {A.data() + j * A.rows(), A.rows()}; }
inline ConstView column(const Matrix& A, Index j) { return {A.data() + j * A.rows(), A.rows()}; }

[[gnu::noinline]] inline double dot(ConstView x, ConstView y) { return x.eigen().dot(y.eigen()); }
[[gnu::noinline]] inline double sum_of(ConstView x) { return x.eigen().sum(); }
[[gnu::noinline]] inline double sum_abs(ConstView x) { return x.eigen().cwiseAbs().sum(); }
[[gnu::noinline]] inline double max_abs(ConstView x) { return x.size() > 0 ? x.eigen().cwiseAbs().maxCoeff() : 0.0; }
inline double norm(ConstView x) { return std::sqrt(dot(x, x)); }

/// y += a x
[[gnu::noinline]] inline void add_scaled(View y, double a, ConstView x) { y.eigen() += a * x.eigen(); }
/// y *= a
[[gnu::noinline]] inline void multiply(View y, double a) { y.eigen() = a * ConstView(y).eigen(); }
/// y *= x, entry by entry
[[gnu::noinline]] inline void multiply(View y, ConstView x) {
  y.eigen() = ConstView(y).eigen().cwiseProduct(x.eigen());
}

[[gnu::noinline]] inline void add_constant(View y, double a) {
  for (Index i = 0; i < y.size(); ++i) y[i] += a;
}

[[gnu::noinline]] inline void fill(View y, double a) { std::fill_n(y.data(), y.size(), a); }
inline void assign(View y, ConstView x) { std::copy_n(x.data(), x.size(), y.data()); }

/// With unset entries.
[[gnu::noinline]] inline Vector allocate(Index size) {
  Vector y(size);
  advise_huge_pages(y.data(), size * sizeof(double));
  return y;
}

[[gnu::noinline]] inline Matrix allocate(Index rows, Index cols) {
  Matrix A(rows, cols);
  advise_huge_pages(A.data(), A.size() * sizeof(double));
  return A;
}

[[gnu::noinline]] inline Vector filled(Index size, double a) {
  Vector y = allocate(size);
  fill(y, a);
  return y;
}

inline Vector zeros(Index size) { return filled(size, 0); }

[[gnu::noinline]] inline Matrix zeros(Index rows, Index cols) {
  Matrix A = allocate(rows, cols);
  std::fill_n(A.data(), A.size(), 0.0);
  return A;
}

[[gnu::noinline]] inline Vector to_vector(ConstView x) {
  Vector y = allocate(x.size());
  assign(y, x);
  return y;
}

[[gnu::noinline]] inline Matrix to_matrix(ConstView x, Index rows) {
  Matrix A = allocate(rows, rows > 0 ? x.size() / rows : 1);
  assign(A, x);
  return A;
}

/// a x, or a times x entry by entry
template <class Factor>
[[gnu::noinline]] Vector product(const Factor& a, ConstView x) {
  Vector y = to_vector(x);
  multiply(y, a);
  return y;
}

/// y + a x
[[gnu::noinline]] inline Vector plus(ConstView y, double a, ConstView x) {
  Vector result = to_vector(y);
  add_scaled(result, a, x);
  return result;
}

/// 0, 1, ..., `count - 1`
inline Indices identity_order(Index count) {
  Indices order(count);
  for (Index i = 0; i < count; ++i) order[i] = i;
  return order;
}

/// The minimizer of (x - z)^2 / 2 + threshold |x|. A NaN stays one.
constexpr double shrink(double z, double threshold) {
  if (z >= -threshold && z <= threshold) return 0;
  return z > 0 ? z - threshold : z + threshold;
}

inline Matrix transposed(const Matrix& A) {
  Matrix result(A.cols(), A.rows());
  for (Index i = 0; i < A.rows(); ++i) {
    for (Index j = 0; j < A.cols(); ++j) result(j, i) = A(i, j);
  }
  return result;
}

}  // namespace ridgeline::detail
