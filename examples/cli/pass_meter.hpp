#pragma once

#include "status_line.hpp"

namespace cli {

/// Shows how far the passes over a file have come: as a bar on a terminal, and else as a line every few seconds.
class PassMeter {
 public:
  [[nodiscard]] int passes() const { return passes_; }

  void show(double share) {
    if (share == 1) ++passes_;
    const auto now = std::chrono::steady_clock::now();
    if (share == 1 || (!status_line().is_shown() && now - last_ < std::chrono::seconds(2))) return;
    last_ = now;
    const std::string text = concat("pass ", passes_ + 1, ", ", std::lround(100 * share), "%");
    if (status_line().is_shown()) return status_line().show(share, text);
    std::fprintf(stderr, "ridgeline: %s\n", text.c_str());
  }

 private:
  int passes_ = 0;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace cli
