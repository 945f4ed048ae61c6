#pragma once

#include <chrono>
#include <cstdio>
#include <string>

#include "terminal.hpp"

namespace cli {

/// Shows how far the passes over a file have come: as a bar on a terminal, and else as a line every few seconds.
class PassMeter {
 public:
  PassMeter() = default;
  PassMeter(const PassMeter&) = delete;
  PassMeter& operator=(const PassMeter&) = delete;
  ~PassMeter() {
    if (is_terminal_) std::fputs("\r\033[K", stderr);
  }

  [[nodiscard]] int passes() const { return passes_; }

  void show(double share) {
    constexpr int width = 30;
    if (share == 1) ++passes_;
    const auto now = std::chrono::steady_clock::now();
    if (share == 1 || now - last_ < std::chrono::milliseconds(is_terminal_ ? 100 : 2000)) return;
    last_ = now;
    if (is_terminal_) {
      const std::string bar(static_cast<std::size_t>(width * share), '#');
      std::fprintf(stderr, "\r[%-*s] pass %d, %.0f%%\033[K", width, bar.c_str(), passes_ + 1, 100 * share);
    } else {
      std::fprintf(stderr, "ridgeline: pass %d, %.0f%%\n", passes_ + 1, 100 * share);
    }
  }

 private:
  bool is_terminal_ = can_redraw();
  int passes_ = 0;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace cli
