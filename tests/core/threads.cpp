#include <atomic>
#include <ridgeline/engine/support/contention.hpp>
#include <ridgeline/engine/threads.hpp>
#include <stdexcept>

#include "support/test.hpp"

using rl::detail::max_threads;
using rl::detail::parallel_ranges;
using rl::detail::Range;
using rl::detail::ThreadLimit;

TEST_CASE("parallel ranges cover each index once") {
  const int parts = GENERATE(1, 2, 7);
  const Index items = GENERATE(0, 3, 1000);
  std::vector<int> visits(items, 0);
  parallel_ranges(items, parts, [&](int, Range range) {
    for (Index i = range.first; i < range.end(); ++i) ++visits[i];
  });
  CHECK(visits == std::vector<int>(items, 1));
}

TEST_CASE("regions of different sizes share one team of threads") {
  const ThreadLimit sixteen(16);
  std::atomic<int> seen = 0;
  for (int region = 0; region < 200; ++region) {
    // Sixteen threads on a few cores wait for each other, which would soon have them paused.
    rl::detail::Contention::of_this_thread() = {};
    parallel_ranges(16, region % 2 == 0 ? 16 : 2, [&](int, Range) {
      thread_local bool is_new = true;
      seen += std::exchange(is_new, false) ? 1 : 0;
    });
  }
  CHECK(seen <= 16);
  CHECK(seen >= std::min(max_threads(), 16));
}

TEST_CASE("an exception crosses a parallel region") {
  const auto body = [](int part, Range) {
    if (part > 0) rl::detail::reject("part ", part);
  };
  CHECK_REJECTS(parallel_ranges(10, 3, body), "part 1");
}

TEST_CASE("a thread limit binds Eigen too and ends with its scope") {
  const int before = max_threads();
  {
    const ThreadLimit limit(1);
    CHECK(max_threads() == 1);
    CHECK(Eigen::nbThreads() == 1);
  }
  CHECK(max_threads() == before);
  CHECK_REJECTS(ThreadLimit(-1), "threads must be >= 0, got -1");
}

TEST_CASE("threads pause after a parallel region that lost much time, and then resume") {
  using namespace std::chrono_literals;
  using Clock = rl::detail::Contention::Clock;
  rl::detail::Contention contention;
  contention.record(Clock::now(), 1h);
  CHECK(contention.advises_threads(Clock::now()));
  const Clock::time_point before = Clock::now();
  contention.record(before - 100ms, 1ms);
  CHECK_FALSE(contention.advises_threads(before));
  CHECK(contention.advises_threads(Clock::now() + 1s));
}
