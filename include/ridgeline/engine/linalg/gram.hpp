#pragma once

#include <ridgeline/engine/linalg/product.hpp>
#include <ridgeline/engine/memory.hpp>

namespace ridgeline::detail {

/// A Gram matrix in single precision takes half the time, and serves only as a preconditioner.
enum class Precision { single, full };

/// The relative error that a Gram matrix in double is held to: refinement then gains 4 digits a step.
inline constexpr double gram_error = 1e4 * epsilon;

/// Whether the Gram matrix of `count` vectors takes long enough, tens of milliseconds, to try a float one.
/// Tall dense data with many hundreds of features needs this: in double, such a fit takes 1.3 times as long.
inline bool float_pays(Index count, Index size) {
  return static_cast<double>(count) * static_cast<double>(size * size) > 1e9;
}

/// Fills the columns of a block with the vectors numbered by the range.
using FillBlock = FunctionRef<void(Range, Matrix&)>;
/// The same in any layout. It returns a view with a line for each entry of the vectors.
using ViewBlock = FunctionRef<Strided(Range, Matrix&)>;

/// Copies the lower triangle to the upper one.
inline void symmetrize(Matrix& A) {
  constexpr Index band = 16;  // of columns, whose entries in one row of the lower triangle stay in the cache together
  for (Index first = 0; first < A.cols(); first += band) {
    const Index end = std::min(first + band, A.cols());
    for (Index i = 0; i < end; ++i) {
      for (Index j = std::max(first, i + 1); j < end; ++j) A(i, j) = A(j, i);
    }
  }
}

/// Adds `v v'` for the vectors in `range` to the lower triangle of `sum`. They are packed a few at a time, while still
/// in the cache.
template <class Scalar>
void add_outer_products(Range range, Index size, ViewBlock view_block, Scalar* sum, Index first) {
  constexpr Index run = 48;
  constexpr Index depth = Packed<Scalar>::best_depth;
  Packed<Scalar> packed(size, std::min(range.size, depth));
  Matrix block;
  for_blocks(range, depth, [&](Range vectors) {
    for_blocks(vectors, size < 128 ? depth : run, [&](Range some) {
      block.resize(size, some.size);
      packed.pack(view_block(some, block), some.first - vectors.first);
    });
    packed.add_products(packed, 1, sum, size, true, first);
  });
}

/// The lower triangle of the sum of `v v'` over `count` vectors of length `size`, from the row `first` on. Each thread
/// has a sum of its own.
inline Matrix sum_outer_products(Index count, Index size, Precision precision, ViewBlock view_block, Index first = 0) {
  constexpr Index float_run = 7680;  // vectors summed in float before the sum moves to double
  const int threads = threads_for(count, size * (size / 8 + 2));
  check_memory("the Gram matrix", size, size, 1.5 * threads + 1);
  return parallel_sum(count, threads, size, size, [&](Range range, Matrix& sum) {
    if (precision == Precision::full) return add_outer_products(range, size, view_block, sum.data(), first);
    std::vector<float> float_sum(sum.size());
    for_blocks(range, float_run, [&](Range run) {
      add_outer_products(run, size, view_block, float_sum.data(), first);
      for (Index i = 0; i < sum.size(); ++i) sum(i) += std::exchange(float_sum[i], 0.0F);
    });
  });
}

}  // namespace ridgeline::detail
