// The whole engine in one file, for builds without CMake. Give it the same -march as the files that use it, and define
// RIDGELINE_PRECOMPILED in those. The files of precompiled/ can take its place, and be compiled in parallel.

#ifndef RIDGELINE_PRECOMPILED
#define RIDGELINE_PRECOMPILED
#endif

// NOLINTBEGIN(bugprone-suspicious-include)
#include <ridgeline/precompiled/additive.cpp>
#include <ridgeline/precompiled/designs.cpp>
#include <ridgeline/precompiled/inference.cpp>
#include <ridgeline/precompiled/kernels.cpp>
#include <ridgeline/precompiled/optimizers.cpp>
#include <ridgeline/precompiled/solvers.cpp>
#include <ridgeline/precompiled/sparsity.cpp>
#include <ridgeline/precompiled/statistics.cpp>
#if __has_include(<nlohmann/json.hpp>) && __has_include(<fast_float/fast_float.h>) && __has_include(<date/date.h>)
#include <ridgeline/precompiled/io.cpp>
#endif
// NOLINTEND(bugprone-suspicious-include)
