#pragma once

// Cholesky for matrices of thousands of rows: in place, threaded, and nearly all in one kind of matrix product.

#include <ridgeline/linalg/cholesky.hpp>
#include <ridgeline/linalg/selection.hpp>

namespace ridgeline::detail {

inline Strided panel(const Matrix& A, Range rows, Range cols) { return rows_in(A).part(rows, cols); }

inline Matrix copy_of(const Matrix& A, Range rows, Range cols) {
  Matrix copy(rows.size, cols.size);
  for (Index j = 0; j < cols.size; ++j)
    assign(column(copy, j), {A.data() + rows.first + (cols.first + j) * A.rows(), rows.size});
  return copy;
}

/// Writes `source` into `A`, with its first entry at (`row`, `col`).
inline void place(const Matrix& source, Matrix& A, Index row, Index col) {
  for (Index j = 0; j < source.cols(); ++j)
    assign({A.data() + row + (col + j) * A.rows(), source.rows()}, column(source, j));
}

/// Subtracts A B' from the part of `C` that starts at (`row`, `col`).
template <OnDemand = {}>
void subtract_product(Matrix& C, Index row, Index col, const Strided& A, const Strided& B) {
  add_product(C.data() + row + col * C.rows(), C.rows(), -1, A, B);
}

/// Replaces each row x' of B(`rows`, `cols`) by (T^-1 x)', where T is the triangle of `L` that starts at (`at`, `at`).
template <OnDemand = {}>
void solve_rows(const Matrix& L, Index at, Matrix& B, Range rows, Range cols) {
  constexpr Index leaf = 12;  // columns that are too few for a matrix product
  if (B.rows() == 1 && at == 0) return solve_lower(L, {B.data() + cols.first, cols.size});
  if (cols.size > leaf) {
    const Index half = (cols.size / 2 + leaf - 1) / leaf * leaf;
    const Range first{cols.first, half};
    const Range second{first.end(), cols.size - half};
    solve_rows(L, at, B, rows, first);
    subtract_product(B, rows.first, second.first, panel(B, rows, first),
                     panel(L, {at + half, second.size}, {at, half}));
    return solve_rows(L, at + half, B, rows, second);
  }
  std::array<double, leaf> row{};
  for (Index j = 0; j < cols.size; ++j) {
    for (Index k = 0; k < j; ++k) row[k] = -L(at + j, at + k);
    double* target = &B(rows.first, cols.first + j);
    Tile(&B(rows.first, cols.first), rows.size, j, B.rows(), false).add_times(row.data(), target);
    multiply({target, rows.size}, 1 / L(at + j, at + j));
  }
}

/// As `factor_cholesky`. Each panel of columns gathers the updates of all before it, with its rows shared among
/// the threads, so the matrix is written once.
template <OnDemand = {}>
[[nodiscard]] bool factor_large_cholesky(Matrix& A) {
  constexpr Index solved_rows = 192;  // with a panel's width, they stay in the L2 cache
  const Index n = A.rows();
  const Index width = n < 4000 ? 120 : 264;  // a wider panel packs less often, and wastes more on the diagonal
  for (Index first = 0; first < n; first += width) {
    const Range cols{first, std::min(width, n - first)};
    parallel_ranges(n - first, parts_for((n - first) / 32, first * width), [&](int, Range some) {
      const Range rows{first + some.first, some.size};
      subtract_product(A, rows.first, cols.first, panel(A, rows, {0, first}), panel(A, cols, {0, first}));
    });
    Matrix corner = copy_of(A, cols, cols);
    if (!factor_cholesky(corner)) return false;
    place(corner, A, first, first);
    parallel_blocks(n - cols.end(), solved_rows, width * width / 8,
                    [&](Range some) { solve_rows(A, first, A, {cols.end() + some.first, some.size}, cols); });
  }
  return true;
}

/// The side of the tiles in which an inverse is formed.
inline constexpr Index inverse_tile = 144;

/// Overwrites the factor L with U = L'^-1, in the upper triangle and with zeros below it within each diagonal tile.
template <OnDemand = {}>
void invert_factor(Matrix& A) {
  const Index n = A.rows();
  std::vector<Matrix> corners(n / inverse_tile + 1);  // they wait until no thread needs L
  parallel_blocks(n, inverse_tile, n * n / 16, [&](Range rows) {
    Matrix strip = zeros(std::max<Index>(rows.size, 2), n - rows.first);
    for (Index i = 0; i < rows.size; ++i) strip(i, i) = 1;
    solve_rows(A, rows.first, strip, {0, rows.size}, {0, strip.cols()});
    corners[rows.first / inverse_tile] = copy_of(strip, {0, rows.size}, {0, rows.size});
    for (Index j = rows.end(); j < n; ++j)
      assign({&A(rows.first, j), rows.size}, {&strip(0, j - rows.first), rows.size});
  });
  for (Index first = 0; first < n; first += inverse_tile) place(corners[first / inverse_tile], A, first, first);
}

/// A tile of (L L')^-1 = U U', on or below the diagonal, after `invert_factor`.
template <OnDemand = {}>
Matrix tile_of_inverse(const Matrix& U, Range rows, Range cols) {
  const Range depth{rows.first, U.rows() - rows.first};
  return products(panel(U, rows, depth), panel(U, cols, depth));
}

/// The diagonal of U U'.
inline Vector diagonal_of_inverse(const Matrix& U) {
  Vector diagonal = zeros(U.rows());
  for (Index j = 0; j < U.cols(); ++j) {
    for (Index i = 0; i <= j; ++i) diagonal[i] += U(i, j) * U(i, j);
  }
  return diagonal;
}

struct PivotedRoot {
  Matrix root;  ///< a column for each pivot; its rows at the pivots are a lower triangle
  Indices pivots;
};

/// A root of the positive semi-definite `A`, by Cholesky with the largest pivot first, until no diagonal entry of
/// what remains exceeds `noise`.
template <OnDemand = {}>
PivotedRoot pivoted_cholesky(const Matrix& A, double noise) {
  const Index n = A.rows();
  Matrix root = allocate(n, n);
  Indices pivots;
  Vector remainder(n);
  Vector row(n);
  for (Index i = 0; i < n; ++i) remainder[i] = std::max(A(i, i), 0.0);
  for (Index rank = 0; rank < n; ++rank) {
    const Index pivot = std::max_element(remainder.data(), remainder.data() + n) - remainder.data();
    if (remainder[pivot] <= noise) break;
    pivots.push_back(pivot);
    for (Index k = 0; k < rank; ++k) row[k] = -root(pivot, k);
    const View next = column(root, rank);
    assign(next, column(A, pivot));
    Tile(root.data(), n, rank, n, false).add_times(row.data(), next.data());
    const double scale = std::sqrt(remainder[pivot]);
    for (Index i = 0; i < n; ++i) {
      // Rounding can leave the remainder indefinite; no entry may then outgrow its diagonal.
      const double most = std::sqrt(remainder[i] + (remainder[i] > 0 ? noise : 0.0));
      next[i] = i == pivot ? scale : std::clamp(next[i] / scale, -most, most);
      remainder[i] = i == pivot ? 0.0 : std::max(remainder[i] - next[i] * next[i], 0.0);
    }
  }
  return {copy_of(root, {0, n}, {0, std::ssize(pivots)}), std::move(pivots)};
}

}  // namespace ridgeline::detail
