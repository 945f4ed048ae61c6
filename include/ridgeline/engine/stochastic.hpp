#pragma once

#include <ridgeline/engine/any_objective.hpp>
#include <ridgeline/engine/update_rule.hpp>

namespace ridgeline::detail {

/// Runs the epochs. The value costs a pass, so it is computed after an epoch only if someone listens. A run that
/// diverges returns the best point that it evaluated.
Minimum run_stochastic(const StochasticMethod& method, const AnyObjective& f, const Vector& x0,
                       const IterationCallback& on_iteration);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/first_order/stochastic.ipp>
#endif
