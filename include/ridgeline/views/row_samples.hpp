#pragma once

#include <ridgeline/engine/samples.hpp>
#include <ridgeline/views/dense_view.hpp>
#include <ridgeline/views/sparse_input.hpp>

namespace ridgeline::detail {

/// A checked copy of the rows of X.
template <DesignMatrix Data>
Samples row_samples(const Data& X) {
  if (X.cols() == 0) check_not_empty(X.rows(), 0);
  if constexpr (Dense<Data>) {
    return {DenseView(X), std::numeric_limits<ScalarOf<Data>>::epsilon()};
  } else {
    return {rows_of(X), std::numeric_limits<ScalarOf<Data>>::epsilon()};
  }
}

}  // namespace ridgeline::detail
