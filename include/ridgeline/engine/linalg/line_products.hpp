#pragma once

// Products of a block of sparse lines with several vectors at once. The vectors' entries at one position lie side by
// side, in the columns of a matrix whose height is 1 or a multiple of 4.

#include <ridgeline/engine/compressed.hpp>

namespace ridgeline::detail {

/// The height of such a matrix for that many vectors.
constexpr Index padded_count(Index count) { return count == 1 ? 1 : (count + 3) / 4 * 4; }

/// Calls `f(run, first)` for runs of the vectors that fit in registers. `run` is a zero of that size.
template <class F>
[[gnu::always_inline]] inline void for_runs(Index count, const F& f) {
  Index first = 0;
  for (; first + 16 <= count; first += 16) f(Eigen::Array<double, 16, 1>::Zero().eval(), first);
  if (count - first == 12) f(Eigen::Array<double, 12, 1>::Zero().eval(), first);
  if (count - first == 8) f(Eigen::Array<double, 8, 1>::Zero().eval(), first);
  if (count - first == 4) f(Eigen::Array4d::Zero().eval(), first);
}

/// Sets each column of `products` to `V` times one of the lines `some`.
[[gnu::flatten, gnu::noinline]] inline void multiply_lines(const Compressed& lines, Range some, const Matrix& V,
                                                           Matrix& products) {
  const Index count = V.rows();
  products.resize(count, some.size);
  const double* const v = V.data();
  double* const out = products.data();
  if (count == 1) return lines.visit(some, [=](Index i, Line x) { out[i - some.first] = x.dot(v); });
  lines.visit(some, [=](Index i, Line x) {
    for_runs(count, [&]<class Run>(Run sum, Index first) {
      x.for_each([&](Index j, double entry) { sum += entry * Run::Map(v + j * count + first); });
      Run::Map(out + (i - some.first) * count + first) = sum;
    });
  });
}

/// Adds to `sum` the outer product of each column of `factors` with its line.
[[gnu::flatten, gnu::noinline]] inline void add_lines(const Compressed& lines, Range some, const Matrix& factors,
                                                      Matrix& sum) {
  const Index count = factors.rows();
  const double* const in = factors.data();
  double* const out = sum.data();
  if (count == 1) return lines.visit(some, [=](Index i, Line x) { x.add_to(in[i - some.first], out); });
  lines.visit(some, [=](Index i, Line x) {
    for_runs(count, [&]<class Run>(Run own, Index first) {
      own = Run::Map(in + (i - some.first) * count + first);
      x.for_each([&](Index j, double entry) { Run::Map(out + j * count + first) += entry * own; });
    });
  });
}

}  // namespace ridgeline::detail
