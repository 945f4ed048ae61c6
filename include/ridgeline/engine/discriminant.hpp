#pragma once

#include <ridgeline/engine/solution.hpp>

namespace ridgeline::detail {

class Design;

/// The scores of linear discriminant analysis. `codes` has the class of each of the design's rows.
Solution solve_discriminant(const std::shared_ptr<Design>& design, const Vector& codes, Index classes, double lambda,
                            const Vector& class_priors, const FitOptions& options);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/classifiers/discriminant.ipp>
#endif
