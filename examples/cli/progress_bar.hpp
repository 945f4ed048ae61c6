#pragma once

#include <chrono>
#include <cstdio>
#include <ridgeline/core/progress.hpp>

#include "terminal.hpp"

namespace cli {

/// On a terminal, once a fit has run for a moment. It fills by epochs, or by the digits gained toward the tolerance.
class ProgressBar {
 public:
  /// `epochs` is zero for a method that stops on a tolerance.
  explicit ProgressBar(int epochs) : epochs_(epochs) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  /// Empty if stderr is no terminal, since listening costs a stochastic optimizer time.
  ridgeline::IterationCallback callback() {
    if (!can_redraw()) return {};
    return [this](const ridgeline::Progress& progress) { draw(progress); };
  }

  void clear() {
    if (std::exchange(is_drawn_, false)) std::fputs("\r\033[K", stderr);
  }

 private:
  void draw(const ridgeline::Progress& progress) {
    constexpr int width = 30;
    constexpr double digits = 8;
    const auto now = std::chrono::steady_clock::now();
    if (now - last_ < std::chrono::milliseconds(100)) return;
    last_ = now;
    const double share = epochs_ > 0 ? 1.0 * progress.iteration / epochs_ : -std::log10(progress.optimality) / digits;
    const std::string bar(share > 0 ? static_cast<std::size_t>(width * std::min(share, 1.0)) : 0, '#');
    std::fprintf(stderr, "\r[%-*s] step %d, objective %.8g\033[K", width, bar.c_str(), progress.iteration,
                 progress.objective);
    is_drawn_ = true;
  }

  int epochs_;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
  bool is_drawn_ = false;
};

}  // namespace cli
