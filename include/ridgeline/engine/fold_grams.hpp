#pragma once

#include <ridgeline/core/folds.hpp>
#include <ridgeline/engine/problem.hpp>

namespace ridgeline::detail {

/// The mean squared test errors of an L1 path in each fold, and the path on all rows.
struct FoldErrors {
  Matrix errors;   ///< with a row a fold and a column a penalty
  Vector weights;  ///< of each fold's test rows
  Matrix path;     ///< parameters, with a column a penalty; empty if rounding would spoil them
};

/// Cross-validates an L1 path of the squared loss from one Gram matrix for each fold's test rows: the others add up to
/// its training rows'. Returns nothing if that does not suit, or if rounding would spoil it.
std::optional<FoldErrors> fold_errors_by_gram(const Problem& problem, const Splits& splits,
                                              const std::vector<double>& lambdas);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/proximal_newton/fold_grams.ipp>
#endif
