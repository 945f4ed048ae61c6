#pragma once

#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/linalg/gram.hpp>
#include <ridgeline/engine/linalg/tile.hpp>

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
inline void absorb_vectors(Matrix& L, Matrix& B) {
  const Index size = L.rows();
  Vector v(B.cols());
  Vector w(size);
  for (Index j = 0; j < size; ++j) {
    if (j % 64 == 0) Heartbeat::pulse();
    v = B.row(j);
    const double tail = v.squaredNorm();
    if (tail < std::numeric_limits<double>::min()) continue;
    const Householder reflection(L(j, j), tail);
    L(j, j) = reflection.beta;
    v *= 1 / reflection.divisor;
    const Index rest = size - j - 1;
    auto update = w.head(rest);
    auto below = L.col(j).tail(rest);
    update = below;
    update.noalias() += B.block(j + 1, 0, rest, B.cols()) * v;
    below -= reflection.tau * update;
    for (Index i = 0; i < v.size(); ++i) B.col(i).tail(rest) -= reflection.tau * v[i] * update;
  }
}

/// A lower triangle L with L L' equal to the sum of `v v'`, accurate where that sum itself is not.
/// `fill_block` sizes its block, and may give several vectors for each of the `count` items.
inline Matrix triangular_root(Index count, Index size, FillBlock fill_block) {
  constexpr Index block_size = 64;  // a block is reread once a column, so it has to stay in cache
  const int threads = threads_for(count / std::max<Index>(size, block_size), size * size * block_size);
  check_memory("the QR factor", size, size, threads + 3);
  std::vector<Matrix> roots(threads);
  parallel_ranges(count, threads, [&](int thread, Range range) {
    roots[thread] = Matrix::Zero(size, size);
    Matrix block;
    for_blocks(range, block_size, [&](Range items) {
      fill_block(items, block);
      absorb_vectors(roots[thread], block);
    });
  });
  for (int thread = 1; thread < threads; ++thread) absorb_vectors(roots[0], roots[thread]);
  return std::move(roots[0]);
}

/// Householder QR of `A` in place, with a choice of pivots that Eigen's does not offer. Columns stay
/// where they are; the result lists the pivots, and the rows of `A` beyond their number are zero.
///
/// Once what remains of column j is at most `noise[j]`, that remainder is set to zero: the column
/// depends on the pivots so far. Of the others, the next pivot has the largest remainder / `unit[j]`.
inline Indices pivoted_qr(Matrix& A, const Vector& noise, const Vector& unit) {
  Indices pivots;
  Vector is_open = Vector::Ones(A.cols());
  for (Index row = 0; row < A.rows(); ++row) {
    const Index rest = A.rows() - row;
    Index pivot = -1;
    double best = -1;
    for (Index j = 0; j < A.cols(); ++j) {
      if (is_open[j] == 0) continue;
      const double remainder = A.col(j).tail(rest).norm();
      if (remainder <= noise[j]) {
        A.col(j).tail(rest).setZero();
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

    Vector v = A.col(pivot).tail(rest);
    const double head = std::exchange(v[0], 0.0);
    const Householder reflection(head, v.squaredNorm());
    v *= 1 / reflection.divisor;
    v[0] = 1;
    A.col(pivot).tail(rest).setZero();
    A(row, pivot) = reflection.beta;
    parallel_blocks(std::ssize(open), 16, rest, [&](Range some) {
      for (Index at = some.first; at < some.end(); ++at) {
        auto x = A.col(open[at]).tail(rest);
        x -= reflection.tau * v.dot(x) * v;
      }
    });
  }
  return pivots;
}

}  // namespace ridgeline::detail
