#pragma once

// Cholesky for matrices of thousands of rows: in place, threaded, and nearly all in one kind of matrix product.

#include <ridgeline/engine/linalg/cholesky.hpp>

namespace ridgeline::detail {

inline Strided panel(const Matrix& A, Range rows, Range cols) { return rows_in(A).block(rows, cols); }

/// Subtracts A B' from the part of `C` that starts at (`row`, `col`).
inline void subtract_product(Matrix& C, Index row, Index col, const Strided& A, const Strided& B) {
  add_product(C.data() + row + col * C.rows(), C.rows(), -1, A, B);
}

/// Replaces each row x' of B(`rows`, `cols`) by (T^-1 x)', where T is the triangle of `L` that starts at (`at`, `at`).
inline void solve_rows(const Matrix& L, Index at, Matrix& B, Range rows, Range cols) {
  constexpr Index leaf = 12;  // columns that are too few for a matrix product
  if (B.rows() == 1 && at == 0) return solve_lower(L, flat(B).segment(cols.first, cols.size));
  if (cols.size > leaf) {
    const Index half = (cols.size / 2 + leaf - 1) / leaf * leaf;
    const Range first{cols.first, half};
    const Range second{first.end(), cols.size - half};
    solve_rows(L, at, B, rows, first);
    subtract_product(B, rows.first, second.first, panel(B, rows, first),
                     panel(L, {at + half, second.size}, {at, half}));
    return solve_rows(L, at + half, B, rows, second);
  }
  for (Index j = 0; j < cols.size; ++j) {
    auto target = B.col(cols.first + j).segment(rows.first, rows.size);
    target.noalias() -= B.block(rows.first, cols.first, rows.size, j) * L.row(at + j).segment(at, j).transpose();
    target *= 1 / L(at + j, at + j);
  }
}

/// As `factor_cholesky`. Each panel of columns gathers the updates of all before it, with its rows shared among
/// the threads, so the matrix is written once.
[[nodiscard]] inline bool factor_large_cholesky(Matrix& A) {
  constexpr Index solved_rows = 192;  // with a panel's width, they stay in the L2 cache
  const Index n = A.rows();
  const Index width = n < 4000 ? 120 : 264;  // a wider panel packs less often, and wastes more on the diagonal
  for (Index first = 0; first < n; first += width) {
    const Range cols{first, std::min(width, n - first)};
    parallel_ranges(n - first, threads_for((n - first) / 32, first * width), [&](int, Range some) {
      const Range rows{first + some.first, some.size};
      subtract_product(A, rows.first, cols.first, panel(A, rows, {0, first}), panel(A, cols, {0, first}));
    });
    Matrix corner = A.block(first, first, cols.size, cols.size);
    if (!factor_cholesky(corner)) return false;
    A.block(first, first, cols.size, cols.size) = corner;
    parallel_blocks(n - cols.end(), solved_rows, width * width / 8,
                    [&](Range some) { solve_rows(A, first, A, {cols.end() + some.first, some.size}, cols); });
  }
  return true;
}

/// The side of the tiles in which an inverse is formed.
inline constexpr Index inverse_tile = 144;

/// `solve_rows` for all rows of `B`, and as many columns as `L` has, in parallel.
inline void solve_all_rows(const Matrix& L, Matrix& B) {
  parallel_blocks(B.rows(), inverse_tile, L.size() / 8, [&](Range rows) { solve_rows(L, 0, B, rows, {0, L.rows()}); });
}

/// `products`, in parallel.
inline Matrix parallel_products(const Strided& A, const Strided& B) {
  Matrix C = large_zeros(A.lines, B.lines);
  parallel_ranges(A.lines, threads_for(A.lines, B.lines * B.depth / 8), [&](int, Range rows) {
    add_product(C.data() + rows.first, C.rows(), 1, A.block(rows, {0, A.depth}), B);
  });
  return C;
}

/// Overwrites the factor L with U = L'^-1, in the upper triangle and with zeros below it within each diagonal tile.
inline void invert_factor(Matrix& A) {
  const Index n = A.rows();
  std::vector<Matrix> corners(n / inverse_tile + 1);  // they wait until no thread needs L
  parallel_blocks(n, inverse_tile, n * n / 16, [&](Range rows) {
    Matrix strip = Matrix::Zero(std::max<Index>(rows.size, 2), n - rows.first);
    for (Index i = 0; i < rows.size; ++i) strip(i, i) = 1;
    solve_rows(A, rows.first, strip, {0, rows.size}, {0, strip.cols()});
    corners[rows.first / inverse_tile] = strip.block(0, 0, rows.size, rows.size);
    const Index rest = n - rows.end();
    A.block(rows.first, rows.end(), rows.size, rest) = strip.block(0, rows.size, rows.size, rest);
  });
  for (Index first = 0; first < n; first += inverse_tile) {
    const Matrix& corner = corners[first / inverse_tile];
    A.block(first, first, corner.rows(), corner.cols()) = corner;
  }
}

/// A tile of (L L')^-1 = U U', on or below the diagonal, after `invert_factor`.
inline Matrix tile_of_inverse(const Matrix& U, Range rows, Range cols) {
  const Range depth{rows.first, U.rows() - rows.first};
  return products(panel(U, rows, depth), panel(U, cols, depth));
}

/// U U' v
inline Vector inverse_times(const Matrix& U, const Vector& v) {
  Vector result = Vector::Zero(v.size());
  for (Index j = 0; j < U.cols(); ++j)
    result.head(j + 1) += U.col(j).head(j + 1).dot(v.head(j + 1)) * U.col(j).head(j + 1);
  return result;
}

/// The diagonal of U U'.
inline Vector diagonal_of_inverse(const Matrix& U) {
  Vector diagonal = Vector::Zero(U.rows());
  for (Index j = 0; j < U.cols(); ++j) diagonal.head(j + 1) += U.col(j).head(j + 1).cwiseAbs2();
  return diagonal;
}

struct PivotedRoot {
  Matrix root;  ///< a column for each pivot; its rows at the pivots are a lower triangle
  Indices pivots;
};

/// A root of the positive semi-definite `A`, by Cholesky with the largest pivot first, until no diagonal entry of
/// what remains exceeds `noise`.
inline PivotedRoot pivoted_cholesky(const Matrix& A, double noise) {
  const Index n = A.rows();
  Matrix root = large_matrix(n, n);
  Indices pivots;
  Vector remainder = A.diagonal().cwiseMax(0.0);
  for (Index rank = 0; rank < n; ++rank) {
    const Index pivot = place_of_largest(remainder);
    if (remainder[pivot] <= noise) break;
    pivots.push_back(pivot);
    auto next = root.col(rank);
    next = A.col(pivot);
    const auto earlier = root.block(0, 0, n, rank);
    next.noalias() -= earlier * earlier.row(pivot).transpose();
    const double scale = std::sqrt(remainder[pivot]);
    for (Index i = 0; i < n; ++i) {
      // Rounding can leave the remainder indefinite; no entry may then outgrow its diagonal.
      const double most = std::sqrt(remainder[i] + (remainder[i] > 0 ? noise : 0.0));
      next[i] = i == pivot ? scale : std::clamp(next[i] / scale, -most, most);
      remainder[i] = i == pivot ? 0.0 : std::max(remainder[i] - next[i] * next[i], 0.0);
    }
  }
  return {root.block(0, 0, n, std::ssize(pivots)), std::move(pivots)};
}

}  // namespace ridgeline::detail
