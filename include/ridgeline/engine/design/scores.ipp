#pragma once

#include <ridgeline/views/scores.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Matrix checked_product(const DenseView& X, const Matrix& W) {
  Matrix scores = X.times(Range{0, X.cols()}, W);
  // A NaN or infinity in X reaches its row's score, so good input needs no scan of its own.
  if (!std::isfinite(scores.sum())) X.check_finite(Range{0, X.rows()});
  return scores;
}

RIDGELINE_INLINE Matrix checked_product(const MixedMatrix& X, const Matrix& W) {
  Matrix scores = Matrix::Zero(X.rows(), W.cols());
  parallel_blocks(X.rows(), 4096, 8 * W.cols(), [&](Range some) {
    for (Index k = 0; k < W.cols(); ++k) {
      for (Index i = some.first; i < some.end(); ++i)
        for_each_in_row(X, i, [&](Index j, double x) { scores(i, k) += x * W(j, k); });
    }
  });
  return scores;
}

}  // namespace ridgeline::detail
