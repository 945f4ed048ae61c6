#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/own_parameters.hpp>

namespace ridgeline::detail {

/// What `solve` returns.
struct Solution {
  Matrix parameters;  ///< the coefficients, with a column an output, and the intercepts in the last row
  Report report;
  double null_value = 0;        ///< the objective with all coefficients zero
  std::vector<Vector> duals{};  ///< for each part, its rows' dual variables; empty unless the method has them
  Indices separating{};         ///< if the status is `separable`, the features whose coefficients run off
  double outlier_loss =
      0;  ///< the part of the objective that outlying targets add, and that no tolerance is relative to
  std::shared_ptr<const OwnParameters> own{};  ///< of a coupled loss
};

/// A warm start as parameters in the user's coordinates, checked; empty if there is none.
Matrix checked_start(const Start& start, Index features, Index outputs);

/// Solves `parts` independent problems with `solve(k, start)`, and joins the solutions. The objectives add up, and the
/// first status that falls short stands for all. After a cancelled part, the rest stay zero.
Solution solve_separately(Index parts, const Matrix& start, const Latch& latch,
                          FunctionRef<Solution(Index, const Matrix&)> solve);

/// Shifts the multiclass intercepts to sum to zero, which changes no probability. Without a penalty, a common shift
/// of a feature's coefficients is free too, so it does the same to them.
void centre_classes(Matrix& W, bool is_penalized = true);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/problem/solution.ipp>
#endif
