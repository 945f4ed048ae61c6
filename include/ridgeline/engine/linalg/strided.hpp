#pragma once

#include <ridgeline/engine/threads.hpp>

namespace ridgeline::detail {

/// A view of `lines` vectors of `depth` entries each.
template <class Scalar>
struct BasicStrided {
  const Scalar* data;
  Index lines;
  Index depth;
  Index line_step;
  Index depth_step;

  [[nodiscard]] BasicStrided block(Range some, Range deep) const {
    return {data + some.first * line_step + deep.first * depth_step, some.size, deep.size, line_step, depth_step};
  }

  [[nodiscard]] BasicStrided transposed() const { return {data, depth, lines, depth_step, line_step}; }
};

using Strided = BasicStrided<double>;

// A view of a temporary lasts until the end of its statement.
inline Strided rows_in(const Matrix& A) { return {A.data(), A.rows(), A.cols(), 1, A.rows()}; }
inline Strided columns_in(const Matrix& A) { return rows_in(A).transposed(); }

}  // namespace ridgeline::detail
