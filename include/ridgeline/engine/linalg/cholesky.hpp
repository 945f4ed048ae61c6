#pragma once

#include <iterator>
#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/linalg/tile.hpp>

namespace ridgeline::detail {

/// Factors the `width` columns of `A` from `first` on, which earlier columns have already updated.
[[nodiscard]] inline bool factor_panel(Matrix& A, Index first, Index width) {
  const Index n = A.rows();
  for (Index j = first; j < first + width; ++j) {
    const auto earlier = A.block(j, first, n - j, j - first);
    A.col(j).tail(n - j).noalias() -= earlier * earlier.row(0).transpose();
    if (!(A(j, j) > 0 && A(j, j) < infinity)) return false;
    A.col(j).tail(n - j) *= 1 / std::sqrt(A(j, j));
  }
  return true;
}

/// Overwrites the lower triangle of the symmetric `A` with L, where L L' = A. Returns false if `A` is not
/// positive definite, or holds a NaN. It shares its kernel with the Gram matrix; Eigen's LLT would bring
/// in kernels of its own, and reports success on NaN.
[[nodiscard]] inline bool factor_cholesky(Matrix& A) {
  constexpr Index panel = 48;  // deep enough for the rank update, and narrow enough to stay in cache
  const Index n = A.rows();
  for (Index first = 0; first < n; first += panel) {
    if (!factor_panel(A, first, std::min(panel, n - first))) return false;
    const Index next = first + panel;
    if (next < n) rank_update(&A(next, next), n, -1, rows_in(A).block({next, n - next}, {first, panel}));
  }
  return true;
}

/// Replaces `x` by L^-1 x, where L is the lower triangle of the leading block of `L` that fits `x`.
inline void solve_lower(const Matrix& L, VectorRef x) {
  for (Index j = 0, rest = x.size() - 1; rest >= 0; ++j, --rest) {
    x[j] /= L(j, j);
    x.segment(j + 1, rest) -= x[j] * L.col(j).segment(j + 1, rest);
  }
}

/// The same with L'^-1.
inline void solve_upper(const Matrix& L, VectorRef x) {
  for (Index j = x.size() - 1, rest = 0; j >= 0; --j, ++rest) {
    x[j] = (x[j] - L.col(j).segment(j + 1, rest).dot(x.segment(j + 1, rest))) / L(j, j);
  }
}

/// The same with (L L')^-1.
inline void solve_cholesky(const Matrix& L, VectorRef x) {
  solve_lower(L, x);
  solve_upper(L, x);
}

/// L'^-1, which times its transpose is (L L')^-1.
inline Matrix inverse_root(const Matrix& L) {
  const Index n = L.rows();
  Matrix root = Matrix::Zero(n, n);
  parallel_tasks(n, n * n / 4, [&](Index j) {
    root(j, j) = 1;
    solve_upper(L, root.col(j).head(j + 1));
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

/// The Cholesky factor of a matrix on a subset of its indices. An index joins or leaves in O(size^2).
struct SubsetCholesky {
  Indices order;  ///< the subset, as the factor has it
  Matrix lower;   ///< may be larger than the subset

  void remove(Index place) {
    delete_from_cholesky(lower, std::ssize(order), place);
    order.erase(order.begin() + place);
  }

  /// Moves to the increasing indices `wanted` of `H`. Returns false, and is then empty, if a new factorization would be
  /// faster, or a squared pivot falls to `least` times its diagonal entry.
  [[nodiscard]] bool move_to(const Indices& wanted, const Matrix& H, double least) {
    Indices held = order;
    std::sort(held.begin(), held.end());
    Indices changes;
    std::set_symmetric_difference(held.begin(), held.end(), wanted.begin(), wanted.end(), std::back_inserter(changes));
    bool fine = !order.empty() && 16 * changes.size() <= wanted.size() + 64;
    for (Index place = std::ssize(order) - 1; fine && place >= 0; --place) {
      if (IndexSet(wanted).find(order[place]) < 0) remove(place);
    }
    for (const Index j : changes) fine = fine && (IndexSet(wanted).find(j) < 0 || append(j, H, least));
    if (!fine) order.clear();
    return fine;
  }

 private:
  [[nodiscard]] bool append(Index j, const Matrix& H, double least) {
    const Index n = std::ssize(order);
    if (n == lower.rows()) {
      const Index room = std::min(n + n / 4 + 16, H.rows());
      lower.conservativeResize(room, room);
    }
    Vector row = gather(H.col(j), order);
    solve_lower(lower, row);
    const double square = H(j, j) - row.squaredNorm();
    if (!(square > least * H(j, j))) return false;
    for (Index i = 0; i < n; ++i) lower(n, i) = row[i];
    lower(n, n) = std::sqrt(square);
    order.push_back(j);
    return true;
  }
};

}  // namespace ridgeline::detail
