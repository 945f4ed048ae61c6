#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// Makes `total` the result for its own rows and those of `part`, which it may destroy.
using Merge = FunctionRef<void(Matrix& total, Matrix& part)>;

/// The same, where a matrix without rows stands for no data.
inline void merge_into(Matrix& total, Matrix part, Merge merge) {
  if (total.rows() == 0) {
    total = std::move(part);
  } else if (part.rows() > 0) {
    merge(total, part);
  }
}

}  // namespace ridgeline::detail
