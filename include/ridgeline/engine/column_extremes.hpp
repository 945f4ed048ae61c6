#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline::detail {

class Design;

/// The greatest entry of each feature, above minus its least, for a design that is not yet standardized.
Matrix column_extremes(const Design& design);

/// Makes `extremes` those of both sets of rows. Either may be empty.
void merge_extremes(Matrix& extremes, const Matrix& more);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/design/column_extremes.ipp>
#endif
