#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <mutex>
#include <ridgeline/core/progress.hpp>
#include <thread>

#include "terminal.hpp"
#include "text.hpp"

namespace cli {

/// The line on a terminal that says what the program is doing, once that has taken a moment. A thread of its own draws
/// it, so it also moves during steps that report nothing.
class StatusLine {
 public:
  StatusLine() = default;
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine() { clear(); }

  [[nodiscard]] bool is_shown() const { return is_terminal_; }

  /// `stage` is a literal, such as "reading". A search takes an unknown number of fits, so it has no bar.
  void begin(const char* stage, bool is_search = false) {
    const std::lock_guard lock(mutex_);
    stage_ = stage;
    detail_.clear();
    steps_ = 0;
    is_search_ = is_search;
    if (is_terminal_ && !drawer_.joinable()) drawer_ = std::thread([this] { draw(); });
  }

  /// A bar that is filled to `share`, and a text after it.
  void show(double share, const std::string& text) {
    constexpr std::size_t width = 20;
    std::string bar(share > 0 ? static_cast<std::size_t>(width * std::min(share, 1.0)) : 0, '#');
    bar.resize(width, ' ');
    const std::lock_guard lock(mutex_);
    detail_ = (is_search_ ? ", " : " [" + bar + "] ") + text;
  }

  /// For `on_progress`. The bar fills by `epochs`, or if those are zero, by the digits gained toward the tolerance. It
  /// is empty without a terminal, since listening costs time.
  [[nodiscard]] ridgeline::IterationCallback listener(int epochs) {
    if (!is_terminal_) return {};
    return [this, epochs, last = ridgeline::Progress{}](const ridgeline::Progress& at) mutable {
      constexpr double digits = 8;
      if (!std::isfinite(at.objective) || (at.iteration == last.iteration && at.objective == last.objective)) return;
      last = at;
      show(epochs > 0 ? 1.0 * at.iteration / epochs : -std::log10(at.optimality) / digits,
           concat("step ", ++steps_, ", objective ", static_cast<float>(at.objective)));
    };
  }

  /// Takes the line away, until the next `begin`.
  void clear() {
    if (!drawer_.joinable()) return;
    {
      const std::lock_guard lock(mutex_);
      stage_ = nullptr;
    }
    cleared_.notify_one();
    drawer_.join();
  }

 private:
  void draw() {
    using namespace std::chrono_literals;
    const auto start = std::chrono::steady_clock::now();
    bool is_drawn = false;
    std::unique_lock lock(mutex_);
    while (!cleared_.wait_for(lock, is_drawn ? 100ms : 500ms, [&] { return stage_ == nullptr; })) {
      const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
      std::fprintf(stderr, "\r%5.1f s %s%s\033[K", time.count(), stage_, detail_.c_str());
      is_drawn = true;
    }
    if (is_drawn) std::fputs("\r\033[K", stderr);
  }

  bool is_terminal_ = can_redraw();
  std::mutex mutex_;
  std::condition_variable cleared_;
  std::thread drawer_;
  const char* stage_ = nullptr;
  std::string detail_;
  int steps_ = 0;
  bool is_search_ = false;
};

inline StatusLine& status_line() {
  static StatusLine line;
  return line;
}

}  // namespace cli
