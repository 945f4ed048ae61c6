#pragma once

#include <ridgeline/engine/solve.hpp>

namespace ridgeline::detail {

struct SvmSolution {
  Solution solution;
  std::vector<Indices> support;  ///< the user's rows, for each part
};

/// `problem` has the hinge loss or its square, and the penalty of these settings. A lambda of 0 gives the hard margin.
SvmSolution solve_svm(const Problem& problem, double lambda, const Vector& penalty_factors,
                      const AnyOptimizer& optimizer, const FitOptions& options);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/classifiers/svm.ipp>
#endif
