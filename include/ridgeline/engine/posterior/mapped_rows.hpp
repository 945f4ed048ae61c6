#pragma once

#include <ridgeline/engine/design/design.hpp>

namespace ridgeline::detail {

/// Calls `f(rows, U)` on blocks of rows, in parallel. Each column of U is one of those rows of the design times `T`.
inline void for_mapped_rows(const Design& design, const Matrix& T, FunctionRef<void(Range, Matrix&)> f) {
  parallel_blocks(design.rows(), 256, T.size() / 8 + 1, [&](Range rows) {
    Matrix block;
    design.copy_rows(rows, design.all_features(), block);
    Matrix U = products(columns_in(T), columns_in(block));
    f(rows, U);
  });
}

}  // namespace ridgeline::detail
