#pragma once

#include <ridgeline/core/memory.hpp>
#include <ridgeline/core/threads.hpp>

namespace ridgeline::detail {

/// A Gram matrix in single precision takes half the time, and serves only as a preconditioner.
enum class Precision { single, full };

/// Whether the Gram matrix of `count` vectors takes long enough, tens of milliseconds, to try a float one.
inline bool float_pays(Index count, Index size) {
  return static_cast<double>(count) * static_cast<double>(size * size) > 1e9;
}

/// Fills the columns of a block with the vectors numbered by the range.
using FillBlock = FunctionRef<void(Range, Matrix&)>;

/// Adds `factor * B B'` to the lower triangle of the `size` x `size` matrix at `C`. `B` has `depth` columns;
/// in both, columns start `stride` apart.
template <class Scalar>
void rank_update(Scalar* C, Index size, Index stride, const Scalar* B, Index depth, Scalar factor) {
  using Stored = Eigen::MatrixX<Scalar>;
  const Eigen::OuterStride<> step(stride);
  Eigen::Map<Stored, 0, Eigen::OuterStride<>> target(C, size, size, step);
  const Eigen::Map<const Stored, 0, Eigen::OuterStride<>> source(B, size, depth, step);
  target.template selfadjointView<Eigen::Lower>().rankUpdate(source, factor);
}

/// Copies the lower triangle to the upper one.
inline void symmetrize(Matrix& A) {
  for (Index j = 1; j < A.cols(); ++j) {
    for (Index i = 0; i < j; ++i) A(i, j) = A(j, i);
  }
}

/// The lower triangle of the sum of `v v'` over `count` vectors of length `size`. Each thread gathers
/// blocks of vectors and adds them to its own sum, because Eigen's rank update is serial.
template <OnDemand = {}>
Matrix sum_outer_products(Index count, Index size, Precision precision, FillBlock fill_block) {
  constexpr Index block_size = 256;  // the depth at which Eigen's kernel reaches its full rate
  constexpr Index float_run = 8192;  // vectors summed in float before the sum moves to double
  const int parts = parts_for(count, size * (size / 8 + 2));
  check_memory("the Gram matrix", size, size, 1.5 * parts + 1);
  return parallel_sum(count, parts, size, size, [&](Range range, Matrix& sum) {
    Matrix block;
    const auto load = [&](Range vectors) {
      block.resize(size, vectors.size);
      fill_block(vectors, block);
    };
    if (precision == Precision::full) {
      for_blocks(range, block_size, [&](Range vectors) {
        load(vectors);
        rank_update(sum.data(), size, size, block.data(), block.cols(), 1.0);
      });
      return;
    }
    Eigen::MatrixXf float_block(size, block_size);
    Eigen::MatrixXf float_sum(size, size);
    for_blocks(range, float_run, [&](Range run) {
      std::fill_n(float_sum.data(), float_sum.size(), 0.0F);
      for_blocks(run, block_size, [&](Range vectors) {
        load(vectors);
        std::copy_n(block.data(), block.size(), float_block.data());
        rank_update(float_sum.data(), size, size, float_block.data(), block.cols(), 1.0F);
      });
      for (Index i = 0; i < sum.size(); ++i) sum(i) += float_sum.data()[i];
    });
  });
}

}  // namespace ridgeline::detail
