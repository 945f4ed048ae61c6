#pragma once

#include <ridgeline/core/bounds.hpp>
#include <ridgeline/core/progress.hpp>
#include <ridgeline/engine/problem.hpp>

namespace ridgeline::detail {

Status tune_evidence(const Problem& problem, Bounds lambda_range, Bounds noise_range, double& lambda, double& noise,
                     const IterationCallback& on_iteration);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/posterior/linear_evidence.ipp>
#endif
