// Only compiled here: tests/distributed runs a shard.

#ifdef RIDGELINE_HAS_MPI
#include <ridgeline/distributed/shard.hpp>

#include "release_0_1.hpp"

namespace release_0_1 {

[[maybe_unused]] static void fit_shards(const rl::Chunks<>& chunks) {
  use(rl::Ridge{}.fit(rl::Shard(MPI_COMM_WORLD, X, y)), rl::Ridge{}.fit(rl::Shard(MPI_COMM_WORLD, chunks)));
}

}  // namespace release_0_1
#endif
