#include <ridgeline/core/memory.hpp>

#include "support/test.hpp"

TEST_CASE("a matrix too large for memory is refused by its size") {
  CHECK_NOTHROW(rl::detail::check_memory("the Gram matrix", 4000, 4000));
  CHECK_REJECTS(rl::detail::check_memory("the Gram matrix", 5000000, 5000000),
                "the Gram matrix is 5000000 x 5000000 and needs 200000.0 GB");
}
