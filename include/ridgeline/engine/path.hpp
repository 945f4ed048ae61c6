#pragma once

// One problem at a falling sequence of multiples of its penalty.

#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

/// The penalties of a path: `lambdas`, or else `count` values from the largest useful one to `min_ratio` times that.
struct Grid {
  int count;
  double min_ratio;
  std::vector<double> lambdas;
};

/// `count` values from `first` to `ratio` times that, evenly spaced in the logarithm.
std::vector<double> geometric_grid(double first, double ratio, int count);

/// Receives each fit along a path, in order, with the position of its penalty.
using PathVisitor = FunctionRef<void(Index, Solution)>;

/// The least multiple of the penalty at which every coefficient that it applies to is zero: the largest ratio of
/// gradient to penalty, once the unpenalized parameters are fitted. Zero for an L2 penalty, which has none. It
/// standardizes the rows.
double largest_lambda(const Problem& problem);

/// The penalties that `grid` stands for on this problem. They start where all penalized coefficients are zero. If the
/// penalty never makes them so, they start at 100 times the L1 penalty that would.
std::vector<double> lambdas_of(const Grid& grid, const Problem& problem, bool is_auto);

/// Solves `problem` with its penalty times each of `lambdas`, each from the last solution, until a fit is cancelled.
void follow_path(const Problem& problem, std::span<const double> lambdas, const AnyOptimizer& optimizer,
                 const IterationCallback& on_iteration, PathVisitor visit);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/solve/path.ipp>
#endif
