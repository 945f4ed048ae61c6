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

/// Copies the lower triangle to the upper one.
inline void symmetrize(Matrix& A) {
  for (Index j = 1; j < A.cols(); ++j) A.col(j).head(j) = A.row(j).head(j);
}

/// Adds `v v'` for the vectors in `range` to the lower triangle of `sum`. They are packed a few at a time, while still
/// in the cache.
template <class Scalar>
void add_outer_products(Range range, Index size, FillBlock fill_block, Scalar* sum) {
  constexpr Index run = 48;
  constexpr Index depth = Packed<Scalar>::best_depth;
  Packed<Scalar> packed(size, std::min(range.size, depth));
  Matrix block;
  for_blocks(range, depth, [&](Range vectors) {
    for_blocks(vectors, size < 128 ? depth : run, [&](Range some) {
      block.resize(size, some.size);
      fill_block(some, block);
      packed.pack(rows_in(block), some.first - vectors.first);
    });
    packed.add_products(packed, 1, sum, size, true);
  });
}

/// The lower triangle of the sum of `v v'` over `count` vectors of length `size`. Each thread has a sum of its own.
inline Matrix sum_outer_products(Index count, Index size, Precision precision, FillBlock fill_block) {
  constexpr Index float_run = 7680;  // vectors summed in float before the sum moves to double
  const int threads = threads_for(count, size * (size / 8 + 2));
  check_memory("the Gram matrix", size, size, 1.5 * threads + 1);
  return parallel_sum(count, threads, size, size, [&](Range range, Matrix& sum) {
    if (precision == Precision::full) return add_outer_products(range, size, fill_block, sum.data());
    std::vector<float> float_sum(sum.size());
    for_blocks(range, float_run, [&](Range run) {
      add_outer_products(run, size, fill_block, float_sum.data());
      for (Index i = 0; i < sum.size(); ++i) sum(i) += std::exchange(float_sum[i], 0.0F);
    });
  });
}

}  // namespace ridgeline::detail
