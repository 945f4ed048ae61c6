#pragma once

// NOLINTBEGIN(modernize-macro-to-enum): for #if
/// The first number of the release.
#define RIDGELINE_VERSION_MAJOR 0
/// The second number of the release.
#define RIDGELINE_VERSION_MINOR 3
/// The third number of the release.
#define RIDGELINE_VERSION_PATCH 0
// NOLINTEND(modernize-macro-to-enum)

/// One number for comparisons: 0.3.0 is 300, and 1.2.3 would be 10203.
#define RIDGELINE_VERSION (RIDGELINE_VERSION_MAJOR * 10000 + RIDGELINE_VERSION_MINOR * 100 + RIDGELINE_VERSION_PATCH)
