#pragma once

#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// How to read a file that does not fit in memory.
struct ChunkOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// About how much of the file makes one chunk.
  Eigen::Index bytes = 1 << 21;
  /// Told the share of the file that a pass has read: 0 as it starts, and 1 as it ends.
  std::function<void(double)> on_read{};
};

}  // namespace ridgeline
