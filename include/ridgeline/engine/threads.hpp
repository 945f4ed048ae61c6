#pragma once

#include <ridgeline/engine/checks.hpp>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/heartbeat.hpp>

namespace ridgeline::detail {

/// The indices `first`, ..., `first + size - 1`.
struct Range {
  Index first = 0;
  Index size = 0;

  [[nodiscard]] Index end() const { return first + size; }
};

/// OpenMP's setting; or where nobody has chosen one, no more than a container's quota.
int max_threads();

/// Binds the calling thread's parallel regions, Eigen's too, to `threads` until the scope ends.
/// Zero changes nothing. The setting belongs to the calling thread, so other threads never see it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit();

  [[nodiscard]] static bool is_in_force() { return depth > 0; }

 private:
  static void set(int threads);

  static inline thread_local int depth = 0;

  int previous_;
};

/// The number of threads worth using on `items` items of about `cost` operations each.
int threads_for(Index items, Index cost);

/// Cuts `[0, items)` into `threads` ranges and runs `body(thread, range)` on each, in parallel. The cuts do not depend
/// on scheduling, so sums taken in the order of the threads repeat bit for bit. If any thread throws, the exception of
/// the first such thread is rethrown here.
void parallel_ranges(Index items, int threads, FunctionRef<void(int, Range)> body);

/// Runs `body(0)`, ..., `body(count - 1)`, of about `cost` operations each, on whichever thread is free.
void parallel_tasks(Index count, Index cost, FunctionRef<void(Index)> body);

/// Cuts `[0, items)` into pieces of at most `block` items, of about `cost` operations an item, and runs each as a task.
void parallel_blocks(Index items, Index block, Index cost, FunctionRef<void(Range)> body);

/// Calls `body` on consecutive pieces of `range`, each of at most `block` indices.
template <class Body>
void for_blocks(Range range, Index block, const Body& body) {
  for (Index first = range.first; first < range.end(); first += block) {
    body(Range{first, std::min(block, range.end() - first)});
    Heartbeat::pulse();
  }
}

/// A parallel reduction: `body(range, sum)` adds its share to a `rows` x `cols` matrix of zeros.
Matrix parallel_sum(Index items, int threads, Index rows, Index cols, FunctionRef<void(Range, Matrix&)> body);

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/threads.ipp>
#endif
