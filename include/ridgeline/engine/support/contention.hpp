#pragma once

#include <chrono>

namespace ridgeline::detail {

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

}  // namespace ridgeline::detail
