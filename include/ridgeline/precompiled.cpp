// The solvers, compiled once. It must get the same flags as the files that use them; see precompiled.hpp.

#define RIDGELINE_EXTERN
#include <ridgeline/precompiled.hpp>
