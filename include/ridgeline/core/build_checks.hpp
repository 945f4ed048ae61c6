#pragma once

// Stops a build that could not work, or whose answers would be silently wrong. Every header reaches this one first.

// After an #error a compiler goes on, and buries it under hundreds of others. A file that is not found ends the build.
#if (defined(_MSVC_LANG) ? _MSVC_LANG : __cplusplus) < 202002L
#include "Ridgeline needs C++20: compile with -std=c++20"
#elif !defined(__cpp_exceptions) && !defined(_CPPUNWIND)
#include "Ridgeline reports bad input by exceptions: compile without -fno-exceptions"
#endif

#include <cfloat>
#include <ridgeline/core/version.hpp>

// Ridgeline keeps digits by recovering the rounding error of a sum, which needs each operation to be done as written.
#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "Ridgeline cannot detect NaN under -ffast-math: compile the files that include it with -fno-fast-math"
#elif defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || defined(_M_FP_FAST)
#error "Ridgeline loses digits if arithmetic is reordered: compile with -fno-unsafe-math-optimizations"
#elif FLT_EVAL_METHOD == 2 || (FLT_EVAL_METHOD < 0 && !defined(__clang__))
#error "Ridgeline loses digits in x87 arithmetic: compile with -msse2 -mfpmath=sse"
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
// Clang has no macro for such flags, but it refuses this pragma under them, and shows the line.
#pragma float_control(except, on, push)  // Ridgeline loses digits here: compile with -fno-unsafe-math-optimizations
#pragma float_control(pop)
#if __has_warning("-Wnan-infinity-disabled")
#pragma clang diagnostic push
#pragma clang diagnostic error "-Wnan-infinity-disabled"
static_assert(!__builtin_isnan(0.0) && !__builtin_isinf(0.0));  // Ridgeline cannot detect NaN: use -fno-fast-math
#pragma clang diagnostic pop
#endif
#endif

static_assert(sizeof(0.1) == sizeof(double),
              "Ridgeline loses digits under -fsingle-precision-constant: compile without it");

#ifdef EIGEN_NO_AUTOMATIC_RESIZING
#error "Ridgeline needs matrices to resize when they are assigned: compile without EIGEN_NO_AUTOMATIC_RESIZING"
#endif

// Without NOMINMAX, <windows.h> defines these as macros, which would break every std::min and std::max.
#undef min
#undef max

// An exception can be caught across a shared library's boundary only if both sides see the same type.
#if defined(__GNUC__) && !defined(_WIN32)
#define RIDGELINE_DETAIL_VISIBLE [[gnu::visibility("default")]]
#else
#define RIDGELINE_DETAIL_VISIBLE
#endif

// Marks the definition, in an .ipp file of the engine, of a function that a header declares. With RIDGELINE_PRECOMPILED
// one piece of precompiled/ compiles it, and no other file reads it. Without, that header includes it.
#ifdef RIDGELINE_PRECOMPILED
#define RIDGELINE_INLINE
#else
#define RIDGELINE_INLINE inline
#endif
