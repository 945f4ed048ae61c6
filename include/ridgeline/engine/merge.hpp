#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/function_ref.hpp>

namespace ridgeline::detail {

/// Makes `total` the result for its own rows and those of `other`, which it may destroy.
using Merge = FunctionRef<void(Matrix& total, Matrix& other)>;

/// The same, where a matrix without rows stands for no data.
inline void merge_into(Matrix& total, Matrix other, Merge merge) {
  if (total.rows() == 0) {
    total = std::move(other);
  } else if (other.rows() > 0) {
    merge(total, other);
  }
}

}  // namespace ridgeline::detail
