#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline::detail {

/// How the user's targets become those of one part of a problem. A regression takes `(y - shift) * unit`, where y is
/// one of the columns. A binary loss takes +1 for the rows of `positive_class`, and -1 for the rest.
struct TargetCoding {
  Index column = 0;
  Index positive_class = -1;  ///< negative unless the loss is binary
  double shift = 0;
  double unit = 1;
  Index offset_column = -1;  ///< the column that holds the rows' offsets, if there is one

  [[nodiscard]] Vector operator()(const Matrix& Y) const;

  /// Turns column `k` of `W` from the coefficients and intercept that fit the coded target into those that fit y.
  void to_user(Matrix& W, Index k = 0) const;
  void from_user(Matrix& W, Index k = 0) const;
};

std::vector<TargetCoding> codings_of_columns(Index columns);

/// Two classes take one binary problem, for the second; more take one each, against the rest.
inline Index binary_problems(Index classes) { return classes == 2 ? 1 : classes; }

std::vector<TargetCoding> codings_of_classes(Index classes);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/problem/target_coding.ipp>
#endif
