#pragma once

#include <ridgeline/engine/erased_kernel.hpp>
#include <ridgeline/engine/kernels/kernel_term.hpp>
#include <ridgeline/engine/linalg/large_cholesky.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// The operations in a kernel value, roughly.
inline constexpr Index kernel_cost = 16;

/// The side of a block of pairs: large if long rows make it a matrix product, and else small enough for the cache.
inline Index tile_side(const Samples& samples) { return samples.features() > 64 ? 264 : 120; }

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
inline void fill_lower(const ErasedKernel& kernel, const Samples& samples, Matrix& K) {
  for_lower_tiles(K.rows(), tile_side(samples), [&](Index, Range rows, Range cols) {
    const Matrix tile = kernel->checked_values({samples, rows, samples, cols});
    if (rows.first == cols.first) check_symmetric(tile, rows.first);
    K.block(rows.first, cols.first, rows.size, cols.size) = tile;
  });
}

inline Matrix kernel_matrix(const ErasedKernel& kernel, const Samples& samples, double copies = 1) {
  const Index n = samples.size();
  check_memory("the kernel matrix", n, n, copies);
  Matrix K = large_matrix(n, n);
  fill_lower(kernel, samples, K);
  symmetrize(K);
  return K;
}

/// The kernel between `some` of `left`, in rows, and all of `right`.
inline Matrix kernel_strip(const ErasedKernel& kernel, const Samples& left, Range some, const Samples& right) {
  check_memory("the kernel matrix", some.size, right.size());
  Matrix strip = large_matrix(some.size, right.size());
  const Index side = tile_side(right);
  parallel_blocks(some.size, side, strip.cols() * kernel_cost, [&](Range rows) {
    for_blocks({0, strip.cols()}, side, [&](Range cols) {
      const SamplePairs pairs{left, {some.first + rows.first, rows.size}, right, cols};
      strip.block(rows.first, cols.first, rows.size, cols.size) = kernel->checked_values(pairs);
    });
  });
  return strip;
}

/// k(x, x) for `some` samples.
inline Vector kernel_diagonal(const ErasedKernel& kernel, const Samples& samples, Range some) {
  Vector diagonal(some.size);
  for_blocks(some, tile_side(samples), [&](Range block) {
    diagonal.segment(block.first - some.first, block.size) =
        kernel->checked_values({samples, block, samples, block, true});
  });
  return diagonal;
}

/// K(left, right) A, with only a tile of K in memory for each thread.
inline Matrix kernel_times(const ErasedKernel& kernel, const Samples& left, const Samples& right, const Matrix& A) {
  Matrix product = Matrix::Zero(left.size(), A.cols());
  const Index side = tile_side(right);
  parallel_blocks(product.rows(), side, A.rows() * kernel_cost, [&](Range rows) {
    for_blocks({0, A.rows()}, side, [&](Range cols) {
      const Matrix tile = kernel->checked_values({left, rows, right, cols});
      for (Index k = 0; k < A.cols(); ++k)
        product.col(k).segment(rows.first, rows.size) += tile * A.col(k).segment(cols.first, cols.size);
    });
  });
  return product;
}

/// Calls `f(some, values)` with the kernel between one row and each run of the `samples`. The kernel works in place.
void for_values_beside(const ErasedKernel& kernel, const Samples& samples, const Line& x, const auto& f) {
  constexpr Index most = FewValues::MaxRowsAtCompileTime;
  const Points& points = samples.points();
  for (Index first = 0; first < points.size(); first += most) {
    const Range some{first, std::min(most, points.size() - first)};
    f(some, kernel->beside(points, some, x));
  }
}

/// k(x, samples) . alpha
inline double kernel_dot(const ErasedKernel& kernel, const Samples& samples, const Line& x, const Matrix& alpha) {
  double sum = 0;
  for_values_beside(kernel, samples, x, [&](Range some, const FewValues& values) {
    sum += values.dot(alpha.col(0).segment(some.first, some.size));
  });
  return sum;
}

[[noreturn]] inline void reject_indefinite_kernel() {
  reject("the ", at_setting("kernel"), " is not positive semi-definite on these samples");
}

/// A root of the kernel matrix `K`, without the pivots below the share `least` of its largest entry.
inline PivotedRoot kernel_root(const Matrix& K, double least) {
  PivotedRoot result = pivoted_cholesky(K, least * K.lpNorm<Eigen::Infinity>());
  const Vector probe = Random(0).normal(K.rows(), 1);
  const Vector missed = K * probe - result.root * (result.root.transpose() * probe);
  if (missed.lpNorm<Eigen::Infinity>() > 1e-4 * K.lpNorm<Eigen::Infinity>() * probe.norm()) reject_indefinite_kernel();
  return result;
}

}  // namespace ridgeline::detail
