#pragma once

#include <ridgeline/engine/target_coding.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Vector TargetCoding::operator()(const Matrix& Y) const {
  Vector targets = large_vector(Y.rows());
  const auto y = Y.col(column).array();
  if (positive_class < 0) targets = (y - shift) * unit;
  if (positive_class >= 0) targets = 2 * (y == static_cast<double>(positive_class)).cast<double>() - 1;
  return targets;
}

RIDGELINE_INLINE void TargetCoding::to_user(Matrix& W, Index k) const {
  W.col(k) *= 1 / unit;
  W(W.rows() - 1, k) += shift;
}

RIDGELINE_INLINE void TargetCoding::from_user(Matrix& W, Index k) const {
  W(W.rows() - 1, k) -= shift;
  W.col(k) *= unit;
}

RIDGELINE_INLINE std::vector<TargetCoding> codings_of_columns(Index columns) {
  std::vector<TargetCoding> codings(columns);
  for (Index k = 0; k < columns; ++k) codings[k].column = k;
  return codings;
}

RIDGELINE_INLINE std::vector<TargetCoding> codings_of_classes(Index classes) {
  std::vector<TargetCoding> codings(binary_problems(classes));
  for (Index k = 0; k < std::ssize(codings); ++k) codings[k].positive_class = classes == 2 ? 1 : k;
  return codings;
}

}  // namespace ridgeline::detail
