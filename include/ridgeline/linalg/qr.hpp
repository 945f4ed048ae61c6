#pragma once

#include <cmath>
#include <ridgeline/linalg/gram.hpp>
#include <ridgeline/linalg/selection.hpp>
#include <ridgeline/linalg/tile.hpp>

namespace ridgeline::detail {

/// The reflection I - tau v v', with v = (1, tail / divisor), that takes (head, tail) to (beta, 0).
struct Householder {
  Householder(double head, double tail_squared_norm)
      : beta(-std::copysign(std::sqrt(head * head + tail_squared_norm), head)),
        divisor(head - beta),
        tau(-divisor / beta) {}

  double beta;
  double divisor;
  double tau;
};

/// Updates the lower triangle `L` so that L L' grows by B B', without forming either product: one step
/// of a QR factorization by row blocks. Destroys `B`.
template <OnDemand = {}>
void absorb_vectors(Matrix& L, Matrix& B) {
  const Index size = L.rows();
  Vector v(B.cols());
  Vector w(size);
  for (Index j = 0; j < size; ++j) {
    for (Index i = 0; i < v.size(); ++i) v[i] = B(j, i);
    const double tail = dot(v, v);
    if (tail < std::numeric_limits<double>::min()) continue;
    const Householder reflection(L(j, j), tail);
    L(j, j) = reflection.beta;
    multiply(v, 1 / reflection.divisor);
    const Index rest = size - j - 1;
    const View update(w.data(), rest);
    const View below(&L(j, j) + 1, rest);
    assign(update, below);
    Tile(&B(j, 0) + 1, rest, B.cols(), size, false).add_times(v.data(), w.data());
    add_scaled(below, -reflection.tau, update);
    for (Index i = 0; i < v.size(); ++i) add_scaled({&B(j, i) + 1, rest}, -reflection.tau * v[i], update);
  }
}

/// A lower triangle L with L L' equal to the sum of `v v'`, accurate where that sum itself is not.
/// `fill_block` sizes its block, and may give several vectors for each of the `count` items.
template <OnDemand = {}>
Matrix triangular_root(Index count, Index size, FillBlock fill_block) {
  constexpr Index block_size = 64;  // a block is reread once a column, so it has to stay in cache
  const int parts = parts_for(count / std::max<Index>(size, block_size), size * size * block_size);
  check_memory("the QR factor", size, size, parts + 3);
  std::vector<Matrix> roots(parts);
  parallel_ranges(count, parts, [&](int part, Range range) {
    roots[part] = zeros(size, size);
    Matrix block;
    for_blocks(range, block_size, [&](Range items) {
      fill_block(items, block);
      absorb_vectors(roots[part], block);
    });
  });
  for (int part = 1; part < parts; ++part) absorb_vectors(roots[0], roots[part]);
  return std::move(roots[0]);
}

/// Householder QR of `A` in place, with a choice of pivots that Eigen's does not offer. Columns stay
/// where they are; the result lists the pivots, and the rows of `A` beyond their number are zero.
///
/// Once what remains of column j is at most `noise[j]`, that remainder is set to zero: the column
/// depends on the pivots so far. Of the others, the next pivot has the largest remainder / `unit[j]`.
template <OnDemand = {}>
Indices pivoted_qr(Matrix& A, const Vector& noise, const Vector& unit) {
  Indices pivots;
  Vector is_open = filled(A.cols(), 1);
  for (Index row = 0; row < A.rows(); ++row) {
    const Index rest = A.rows() - row;
    Index pivot = -1;
    double best = -1;
    for (Index j = 0; j < A.cols(); ++j) {
      if (is_open[j] == 0) continue;
      const double remainder = norm({&A(row, j), rest});
      if (remainder <= noise[j]) {
        fill({&A(row, j), rest}, 0);
        is_open[j] = 0;
      } else if (remainder / unit[j] > best) {
        best = remainder / unit[j];
        pivot = j;
      }
    }
    if (pivot < 0) break;
    pivots.push_back(pivot);
    is_open[pivot] = 0;
    const Indices open = positive_entries(is_open);

    Vector v = to_vector({&A(row, pivot), rest});
    const double head = std::exchange(v[0], 0.0);
    const Householder reflection(head, dot(v, v));
    multiply(v, 1 / reflection.divisor);
    v[0] = 1;
    fill({&A(row, pivot), rest}, 0);
    A(row, pivot) = reflection.beta;
    parallel_ranges(std::ssize(open), parts_for(std::ssize(open), rest), [&](int, Range range) {
      for (Index at = range.first; at < range.end(); ++at) {
        const View x(&A(row, open[at]), rest);
        add_scaled(x, -reflection.tau * dot(v, x), v);
      }
    });
  }
  return pivots;
}

}  // namespace ridgeline::detail
