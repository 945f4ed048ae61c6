#pragma once

// The one place where estimators reach the linear solvers: their declarations if precompiled.cpp has compiled them, and
// else their definitions.

#ifdef RIDGELINE_PRECOMPILED
#include <ridgeline/solvers/solvers.hpp>
#else
#include <ridgeline/solvers/bayes/linear_evidence.hpp>
#include <ridgeline/solvers/l1/fold_grams.hpp>
#include <ridgeline/solvers/path.hpp>
#endif

namespace ridgeline::detail {

#ifdef RIDGELINE_PRECOMPILED
extern template struct Solvers<Reach::everything>;
template <Reach>
using SolversFor = Solvers<Reach::everything>;
#else
template <Reach reach>
using SolversFor = Solvers<reach>;
#endif

/// For the members that run no algorithm of `plan`'s.
using AnySolvers = SolversFor<Reach::nothing>;

}  // namespace ridgeline::detail
