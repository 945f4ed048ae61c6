#pragma once

#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {
namespace detail {

/// The operations in a kernel value, roughly.
inline constexpr Index kernel_cost = 16;

/// Runs `body(number, rows, cols)` on each tile on or below the diagonal of an `n` x `n` matrix, in parallel.
inline void for_lower_tiles(Index n, Index side, FunctionRef<void(Index, Range, Range)> body) {
  std::vector<std::pair<Range, Range>> tiles;
  for_blocks({0, n}, side, [&](Range rows) {
    for_blocks({0, rows.end()}, side, [&](Range cols) { tiles.emplace_back(rows, cols); });
  });
  parallel_tasks(std::ssize(tiles), side * side * kernel_cost,
                 [&](Index t) { body(t, tiles[t].first, tiles[t].second); });
}

inline void check_symmetric(const Matrix& tile, Index first) {
  const double allowed = 1e-5 * tile.lpNorm<Eigen::Infinity>();  // a kernel may compute in float
  for (Index k = 0; k < tile.cols(); ++k) {
    for (Index i = 0; i < k; ++i) {
      if (std::abs(tile(i, k) - tile(k, i)) <= allowed) continue;
      reject("the kernel is not symmetric: on samples ", first + i, " and ", first + k, " it gives ", tile(i, k),
             " and ", tile(k, i));
    }
  }
}

/// Writes the lower triangle of the kernel matrix.
template <class Kernel, class Samples>
void fill_lower(const Kernel& kernel, const Samples& samples, Matrix& K) {
  for_lower_tiles(K.rows(), tile_side(samples), [&](Index, Range rows, Range cols) {
    const Matrix tile = kernel_values(kernel, Pairs<Samples>{samples, rows, samples, cols});
    if (rows.first == cols.first) check_symmetric(tile, rows.first);
    K.block(rows.first, cols.first, rows.size, cols.size) = tile;
  });
}

template <class Kernel, class Samples>
Matrix kernel_matrix(const Kernel& kernel, const Samples& samples, double copies = 1) {
  const Index n = std::ssize(samples);
  check_memory("the kernel matrix", n, n, copies);
  Matrix K = large_matrix(n, n);
  fill_lower(kernel, samples, K);
  symmetrize(K);
  return K;
}

/// The kernel between `some` of `left`, in rows, and all of `right`.
template <class Kernel, class Samples>
Matrix kernel_strip(const Kernel& kernel, const Samples& left, Range some, const Samples& right) {
  check_memory("the kernel matrix", some.size, std::ssize(right));
  Matrix strip = large_matrix(some.size, std::ssize(right));
  const Index side = tile_side(right);
  parallel_blocks(some.size, side, strip.cols() * kernel_cost, [&](Range rows) {
    for_blocks({0, strip.cols()}, side, [&](Range cols) {
      const Pairs<Samples> pairs{left, {some.first + rows.first, rows.size}, right, cols};
      strip.block(rows.first, cols.first, rows.size, cols.size) = kernel_values(kernel, pairs);
    });
  });
  return strip;
}

/// k(x, x) for `some` samples.
template <class Kernel, class Samples>
Vector kernel_diagonal(const Kernel& kernel, const Samples& samples, Range some) {
  Vector diagonal(some.size);
  for_blocks(some, tile_side(samples), [&](Range part) {
    diagonal.segment(part.first - some.first, part.size) =
        kernel_values(kernel, Pairs<Samples>{samples, part, samples, part, true});
  });
  return diagonal;
}

/// K(left, right) A, with only a tile of K in memory for each thread.
template <class Kernel, class Samples>
Matrix kernel_times(const Kernel& kernel, const Samples& left, const Samples& right, const Matrix& A) {
  Matrix product = Matrix::Zero(std::ssize(left), A.cols());
  const Index side = tile_side(right);
  parallel_blocks(product.rows(), side, A.rows() * kernel_cost, [&](Range rows) {
    for_blocks({0, A.rows()}, side, [&](Range cols) {
      const Matrix tile = kernel_values(kernel, Pairs<Samples>{left, rows, right, cols});
      for (Index k = 0; k < A.cols(); ++k)
        product.col(k).segment(rows.first, rows.size) += tile * A.col(k).segment(cols.first, cols.size);
    });
  });
  return product;
}

/// Whether a model with this kernel and these samples can predict for one `Sample` without allocating.
template <class Kernel, class Item, class Sample>
concept PredictsInPlace = std::is_void_v<Item> && OneRow<Sample> && HasBeside<Kernel>;

/// Calls `f(some, values)` with the kernel between one sample and each run of the `points`.
template <HasBeside Kernel, OneRow Sample>
void for_values_beside(const Kernel& kernel, const Points& points, const Sample& sample, const auto& f) {
  constexpr Index most = FewValues::MaxRowsAtCompileTime;
  const auto& row = as_eigen(sample);
  check_features(length_of(row), points.features());
  const Line x = line_of(row);
  for (Index first = 0; first < points.size(); first += most) {
    const Range some{first, std::min(most, points.size() - first)};
    f(some, KernelRules<Kernel>::beside(kernel, points, some, x));
  }
}

/// k(x, points) . alpha
template <class Kernel, class Sample>
double kernel_dot(const Kernel& kernel, const Points& points, const Sample& x, const Matrix& alpha) {
  double sum = 0;
  for_values_beside(kernel, points, x, [&](Range some, const FewValues& values) {
    sum += values.dot(alpha.col(0).segment(some.first, some.size));
  });
  return sum;
}

/// A model's single result, checked.
template <class Scalar>
Scalar as_one_result(double value) {
  if (!std::isfinite(static_cast<Scalar>(value))) reject("the result for x overflows");
  return static_cast<Scalar>(value);
}

/// A root of the kernel matrix `K`, without the pivots below the share `least` of its largest entry.
PivotedRoot kernel_root(const Dense auto& K, double least) {
  PivotedRoot result = pivoted_cholesky(K, least * K.template lpNorm<Eigen::Infinity>());
  const Vector probe = Random(0).normal(K.rows(), 1);
  const Vector missed = K * probe - result.root * (result.root.transpose() * probe);
  if (missed.lpNorm<Eigen::Infinity>() > 1e-4 * K.template lpNorm<Eigen::Infinity>() * probe.norm())
    reject("the kernel is not positive semi-definite on these samples");
  return result;
}

}  // namespace detail

/// The kernel on every pair of samples of `X`.
template <class Kernel, KernelInput Data>
[[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> gram_matrix(const Kernel& kernel, const Data& X) {
  const auto samples = detail::samples_of(X);
  detail::check_kernel(kernel, detail::features_of(samples));
  return detail::as_result<Eigen::MatrixX<detail::ResultOf<Data>>>(detail::kernel_matrix(kernel, samples, 2));
}

/// The same, with a row for each sample of `X` and a column for each of `Z`.
template <class Kernel, KernelInput Data, KernelInput Other>
[[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> gram_matrix(const Kernel& kernel, const Data& X, const Other& Z) {
  using namespace detail;
  const auto left = samples_of(X);
  const auto right = samples_of(Z);
  if (features_of(left) != features_of(right)) {
    reject("X has ", features_of(left), " columns but Z has ", features_of(right));
  }
  check_kernel(kernel, features_of(left));
  return as_result<Eigen::MatrixX<ResultOf<Data>>>(kernel_strip(kernel, left, {0, std::ssize(left)}, right));
}

}  // namespace ridgeline
