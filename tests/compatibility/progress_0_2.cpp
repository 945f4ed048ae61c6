// The names that release 0.2 adds for watching a fit.

#include "release_0_1.hpp"

namespace release_0_2 {

TEST_CASE("release 0.2: on_progress follows on_iteration") {
  int calls = 0;
  const auto count = [&](const rl::Progress&) { ++calls; };
  release_0_1::use(
      rl::Lasso{.lambda = 0.01}.fit(release_0_1::X, release_0_1::y, {.on_iteration = {}, .on_progress = count}));
  CHECK(calls > 0);
}

}  // namespace release_0_2
