#pragma once

#include <ridgeline/engine/chunk.hpp>
#include <ridgeline/engine/communicator.hpp>

namespace ridgeline::detail {

/// What it costs to go through a source's rows again.
enum class Rereading {
  free,    ///< There is at most one chunk, and it stays in memory.
  plain,   ///< The source is asked each time.
  costly,  ///< It parses text, so a fit that takes several passes keeps a binary copy.
};

/// Calls its argument on each chunk in turn.
using Feed = FunctionRef<void(FunctionRef<void(Chunk&)>)>;

/// How to reach all the rows of a fit.
struct RowSupply {
  Feed feed;
  const Communicator& ranks;
  Rereading rereading;
};

}  // namespace ridgeline::detail
