#pragma once

#include <atomic>
#include <cstdlib>
#include <exception>
#include <ridgeline/engine/memory.hpp>
#include <ridgeline/engine/support/contention.hpp>
#include <ridgeline/engine/threads.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif
#if defined(_LIBGOMP_OMP_LOCK_DEFINED) && __has_include(<unistd.h>) && !defined(_WIN32)
#include <pthread.h>
#define RIDGELINE_DETAIL_GUARDS_FORK
#endif

namespace ridgeline::detail {

#ifdef RIDGELINE_DETAIL_GUARDS_FORK
/// The child of a `fork` has none of its parent's threads, but GCC's OpenMP would wait for them forever. So they are
/// dismissed just before, and each process starts new ones when it needs them. LLVM's OpenMP sees to this itself.
[[gnu::used]] inline const int fork_guard =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif

/// OpenMP's own setting.
inline int open_mp_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

RIDGELINE_INLINE int max_threads() {
#ifdef _OPENMP
  // Unless it is told otherwise, OpenMP takes every core of the host, however few of them a container may use.
  static const int cores = omp_get_num_procs();
  static const double quota = std::getenv("OMP_NUM_THREADS") == nullptr ? std::ceil(control_group_cores()) : infinity;
  if (quota < cores && open_mp_threads() == cores && !ThreadLimit::is_in_force()) return static_cast<int>(quota);
#endif
  return open_mp_threads();
}

RIDGELINE_INLINE ThreadLimit::ThreadLimit(int threads) : previous_(threads > 0 ? open_mp_threads() : 0) {
  constexpr int most = 1024;  // OpenMP aborts the process when it cannot start a thread
  check_at_least("threads", threads, 0);
  set(std::min(threads, most));
  depth += threads > 0 ? 1 : 0;
}

RIDGELINE_INLINE ThreadLimit::~ThreadLimit() {
  set(previous_);
  depth -= previous_ > 0 ? 1 : 0;
}

RIDGELINE_INLINE void ThreadLimit::set([[maybe_unused]] int threads) {
#ifdef _OPENMP
  if (threads > 0) omp_set_num_threads(threads);
#endif
}

RIDGELINE_INLINE int threads_for(Index items, Index cost) {
  constexpr double work_per_thread = 32768;  // several times the cost of waking a thread
  const double worth = static_cast<double>(items) * static_cast<double>(cost) / work_per_thread;
  return static_cast<int>(std::max(1.0, std::min({worth, static_cast<double>(items), 1.0 * max_threads()})));
}

RIDGELINE_INLINE void parallel_ranges(Index items, int threads, FunctionRef<void(int, Range)> body) {
  Heartbeat::pulse();
  if (threads == 1) return body(0, {0, items});
  Contention& contention = Contention::of_this_thread();
  const auto start = Contention::Clock::now();
  const bool uses_threads = contention.advises_threads(start);
  std::atomic<Contention::Clock::rep> busy = 0;
  std::exception_ptr error;
  int failed_thread = threads;
  const int team = max_threads();
#ifdef _OPENMP
  // The whole team comes even for a few ranges, since GCC's OpenMP ends and starts threads whenever its size changes.
#pragma omp parallel for schedule(static, 1) num_threads(team) if (uses_threads)
#endif
  for (int thread = 0; thread < threads; ++thread) {
    try {
      const ThreadLimit same(team);  // work inside is cut alike, whichever thread gets it
      const auto began = Contention::Clock::now();
      const Index first = items * thread / threads;
      body(thread, {first, items * (thread + 1) / threads - first});
      busy += (Contention::Clock::now() - began).count();
    } catch (...) {
#ifdef _OPENMP
#pragma omp critical(ridgeline_exception)
#endif
      if (thread < failed_thread) {
        failed_thread = thread;
        error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
  if (uses_threads) contention.record(start, Contention::Clock::duration(busy));
}

RIDGELINE_INLINE void parallel_tasks(Index count, Index cost, FunctionRef<void(Index)> body) {
  std::atomic<Index> next = 0;
  const int threads = threads_for(count, cost);
  parallel_ranges(threads, threads, [&](int, Range) {
    for (Index task = next++; task < count; task = next++) {
      body(task);
      Heartbeat::pulse();
    }
  });
}

RIDGELINE_INLINE void parallel_blocks(Index items, Index block, Index cost, FunctionRef<void(Range)> body) {
  parallel_tasks((items + block - 1) / block, std::min(items, block) * cost,
                 [&](Index task) { body({task * block, std::min(block, items - task * block)}); });
}

RIDGELINE_INLINE Matrix parallel_sum(Index items, int threads, Index rows, Index cols,
                                     FunctionRef<void(Range, Matrix&)> body) {
  std::vector<Matrix> sums(threads);
  parallel_ranges(items, threads, [&](int thread, Range range) {
    sums[thread] = large_zeros(rows, cols);
    body(range, sums[thread]);
  });
  for (int thread = 1; thread < threads; ++thread) sums[0] += sums[thread];
  return std::move(sums[0]);
}

}  // namespace ridgeline::detail
