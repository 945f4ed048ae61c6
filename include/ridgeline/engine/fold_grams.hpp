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
/// its training rows'. That suits tall data, with a few folds that test each row once. Returns nothing otherwise,
/// or if rounding would spoil it.
std::optional<FoldErrors> fold_errors_by_gram(const Problem& problem, const Splits& splits,
                                              const std::vector<double>& lambdas);

/// The same for one split of so many `rows`, as when it has an X of its own. `problem` has the split's rows alone.
std::optional<Vector> split_errors_by_gram(const Problem& problem, const Split& split, Index rows,
                                           const std::vector<double>& lambdas);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/proximal_newton/fold_grams.ipp>
#endif
