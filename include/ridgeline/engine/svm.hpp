#pragma once

#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

/// The least |w| that gives every row a margin of 1; or, if there is none, a minimizer of the mean loss. `problem` has
/// one part, the hinge loss or its square, and no penalty.
///
/// The dual variables of the hard margin sum to |w|^2. So any separating w gives a lambda at which none of the soft
/// margin's reaches its bound, and there the two have the same solution. Each round solves that problem, which improves
/// the bound.
Solution solve_hard_margin(Problem problem, const Auto& settings, const Matrix& start,
                           const IterationCallback& on_iteration);

/// The user's rows with a positive dual variable in part `k`; or, if those are unknown, with a margin under 1.
Indices support_rows(const Problem& problem, const Solution& solution, Index k);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/classifiers/svm.ipp>
#endif
