#pragma once

#include <atomic>
#include <exception>
#include <ridgeline/core/checks.hpp>
#include <ridgeline/core/function_ref.hpp>
#include <ridgeline/core/heartbeat.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace ridgeline::detail {

/// The indices `first`, ..., `first + size - 1`.
struct Range {
  Index first = 0;
  Index size = 0;

  [[nodiscard]] Index end() const { return first + size; }
};

inline int max_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

/// Binds the calling thread's parallel regions, Eigen's too, to `threads` until the scope ends.
/// Zero changes nothing. The setting belongs to the calling thread, so other threads never see it.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads) : previous_(threads > 0 ? max_threads() : 0) {
    constexpr int most = 1024;  // OpenMP aborts the process when it cannot start a thread
    check_at_least("threads", threads, 0);
    set(std::min(threads, most));
  }
  ThreadLimit(const ThreadLimit&) = delete;
  ThreadLimit& operator=(const ThreadLimit&) = delete;
  ~ThreadLimit() { set(previous_); }

 private:
  static void set([[maybe_unused]] int threads) {
#ifdef _OPENMP
    if (threads > 0) omp_set_num_threads(threads);
#endif
  }

  int previous_;
};

/// The number of threads worth using on `items` items of about `cost` operations each.
inline int parts_for(Index items, Index cost) {
  constexpr double work_per_thread = 32768;  // several times the cost of waking a thread
  const double worth = static_cast<double>(items) * static_cast<double>(cost) / work_per_thread;
  return static_cast<int>(std::max(1.0, std::min({worth, static_cast<double>(items), 1.0 * max_threads()})));
}

/// Notices when threads cost more than they gain, as they do while another process has one of the cores: each parallel
/// region then waits for a thread that is not running. For a while after that, the calling thread runs all parts
/// itself. The parts stay the same, and so do the results.
class Contention {
 public:
  using Clock = std::chrono::steady_clock;

  static Contention& of_this_thread() {
    static thread_local Contention contention;
    return contention;
  }

  [[nodiscard]] bool advises_threads(Clock::time_point now) const { return now >= resume_; }

  /// A region that began at `start` has just ended. One thread would have taken about `alone`.
  void record(Clock::time_point start, Clock::duration alone) {
    using namespace std::chrono_literals;
    constexpr auto most_credit = 20ms;  // from regions that gained; it absorbs a rare interruption
    constexpr auto most_debt = 1ms;
    constexpr int pause_per_loss = 20;  // so that trying again costs a twentieth of the time
    const Clock::time_point now = Clock::now();
    balance_ = std::min<Clock::duration>(balance_ + alone - (now - start), most_credit);
    if (balance_ > -most_debt) return;
    resume_ = now + std::min<Clock::duration>(pause_per_loss * -balance_, 500ms);
    balance_ = {};
  }

 private:
  Clock::duration balance_{};
  Clock::time_point resume_{};
};

/// Cuts `[0, items)` into `parts` ranges and runs `body(part, range)` on each, in parallel. The cuts do not depend on
/// scheduling, so sums taken in the order of the parts repeat bit for bit. If any part throws, the exception of the
/// first such part is rethrown here.
inline void parallel_ranges(Index items, int parts, FunctionRef<void(int, Range)> body) {
  Heartbeat::pulse();
  if (parts == 1) return body(0, {0, items});
  Contention& contention = Contention::of_this_thread();
  const auto start = Contention::Clock::now();
  const bool uses_threads = contention.advises_threads(start);
  std::atomic<Contention::Clock::rep> busy = 0;
  std::exception_ptr error;
  int failed_part = parts;
#ifdef _OPENMP
#pragma omp parallel for schedule(static) num_threads(parts) if (uses_threads)
#endif
  for (int part = 0; part < parts; ++part) {
    try {
      const auto began = Contention::Clock::now();
      const Index first = items * part / parts;
      body(part, {first, items * (part + 1) / parts - first});
      busy += (Contention::Clock::now() - began).count();
    } catch (...) {
#ifdef _OPENMP
#pragma omp critical(ridgeline_exception)
#endif
      if (part < failed_part) {
        failed_part = part;
        error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
  if (uses_threads) contention.record(start, Contention::Clock::duration(busy));
}

/// Runs `body(0)`, ..., `body(count - 1)`, of about `cost` operations each, on whichever thread is free.
inline void parallel_tasks(Index count, Index cost, FunctionRef<void(Index)> body) {
  std::atomic<Index> next = 0;
  const int parts = parts_for(count, cost);
  parallel_ranges(parts, parts, [&](int, Range) {
    for (Index task = next++; task < count; task = next++) {
      body(task);
      Heartbeat::pulse();
    }
  });
}

/// Cuts `[0, items)` into pieces of at most `block` items, of about `cost` operations an item, and runs each as a task.
inline void parallel_blocks(Index items, Index block, Index cost, FunctionRef<void(Range)> body) {
  parallel_tasks((items + block - 1) / block, std::min(items, block) * cost,
                 [&](Index task) { body({task * block, std::min(block, items - task * block)}); });
}

/// Calls `body` on consecutive pieces of `range`, each of at most `block` indices.
template <class Body>
void for_blocks(Range range, Index block, const Body& body) {
  for (Index first = range.first; first < range.end(); first += block) {
    body(Range{first, std::min(block, range.end() - first)});
    Heartbeat::pulse();
  }
}

/// A parallel reduction: `body(range, sum)` adds its share to a `rows` x `cols` matrix of zeros.
inline Matrix parallel_sum(Index items, int parts, Index rows, Index cols, FunctionRef<void(Range, Matrix&)> body) {
  std::vector<Matrix> sums(parts);
  parallel_ranges(items, parts, [&](int part, Range range) {
    sums[part] = large_zeros(rows, cols);
    body(range, sums[part]);
  });
  for (int part = 1; part < parts; ++part) sums[0] += sums[part];
  return std::move(sums[0]);
}

}  // namespace ridgeline::detail
