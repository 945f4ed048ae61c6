#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/linalg/gram.hpp>
#include <ridgeline/linalg/tile.hpp>

namespace ridgeline::detail {

/// Factors the `width` columns of `A` from `first` on, which earlier columns have already updated.
[[nodiscard]] inline bool factor_panel(Matrix& A, Index first, Index width) {
  const Index n = A.rows();
  Vector row(width);
  for (Index j = first; j < first + width; ++j) {
    for (Index k = first; k < j; ++k) row[k - first] = -A(j, k);
    Tile(&A(j, first), n - j, j - first, n, false).add_times(row.data(), &A(j, j));
    if (!(A(j, j) > 0 && A(j, j) < infinity)) return false;
    multiply({&A(j, j), n - j}, 1 / std::sqrt(A(j, j)));
  }
  return true;
}

/// Overwrites the lower triangle of the symmetric `A` with L, where L L' = A. Returns false if `A` is not
/// positive definite, or holds a NaN. It shares its kernel with the Gram matrix; Eigen's LLT would bring
/// in kernels of its own, and reports success on NaN.
template <OnDemand = {}>
[[nodiscard]] bool factor_cholesky(Matrix& A) {
  constexpr Index panel = 48;  // deep enough for the rank update, and narrow enough to stay in cache
  const Index n = A.rows();
  for (Index first = 0; first < n; first += panel) {
    if (!factor_panel(A, first, std::min(panel, n - first))) return false;
    const Index next = first + panel;
    if (next < n) rank_update(&A(next, next), n, -1, rows_in(A).part({next, n - next}, {first, panel}));
  }
  return true;
}

/// Replaces `x` by L^-1 x, where L is the lower triangle of the leading block of `L` that fits `x`.
inline void solve_lower(const Matrix& L, View x) {
  for (Index j = 0, rest = x.size() - 1; rest >= 0; ++j, --rest) {
    x[j] /= L(j, j);
    add_scaled({x.data() + j + 1, rest}, -x[j], {&L(j, j) + 1, rest});
  }
}

/// The same with L'^-1.
inline void solve_upper(const Matrix& L, View x) {
  for (Index j = x.size() - 1, rest = 0; j >= 0; --j, ++rest) {
    x[j] = (x[j] - dot({&L(j, j) + 1, rest}, ConstView(x.data() + j + 1, rest))) / L(j, j);
  }
}

/// The same with (L L')^-1.
inline void solve_cholesky(const Matrix& L, View x) {
  solve_lower(L, x);
  solve_upper(L, x);
}

/// L'^-1, which times its transpose is (L L')^-1.
template <OnDemand = {}>
Matrix inverse_root(const Matrix& L) {
  const Index n = L.rows();
  Matrix root = zeros(n, n);
  const int parts = parts_for(n, n * n / 4);
  parallel_ranges(parts, parts, [&](int part, Range) {
    for (Index j = part; j < n; j += parts) {
      root(j, j) = 1;
      solve_upper(L, {&root(0, j), j + 1});
    }
  });
  return root;
}

/// Turns the factor of an `n` x `n` matrix into that of the matrix without row and column `gone`, by
/// Givens rotations in O(n^2).
inline void delete_from_cholesky(Matrix& L, Index n, Index gone) {
  for (Index j = 0; j < n; ++j) {
    const Index from = std::max(gone + 1, j);
    std::copy(&L(0, j) + from, &L(0, j) + n, &L(0, j) + from - 1);
  }
  for (Index j = gone; j + 1 < n; ++j) {
    double* left = &L(0, j);
    double* right = &L(0, j + 1);
    const double radius = std::hypot(left[j], right[j]);
    const double c = left[j] / radius;
    const double s = right[j] / radius;
    for (Index i = j; i + 1 < n; ++i) {
      const double rotated = c * left[i] + s * right[i];
      right[i] = c * right[i] - s * left[i];
      left[i] = rotated;
    }
  }
}

}  // namespace ridgeline::detail
