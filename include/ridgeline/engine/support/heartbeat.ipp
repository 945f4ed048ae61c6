#pragma once

#include <chrono>
#include <ridgeline/engine/heartbeat.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE double Heartbeat::now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

RIDGELINE_INLINE bool Heartbeat::show(const Progress& progress) {
  if (is_heard()) current->call(progress);
  return !is_refused();
}

RIDGELINE_INLINE void Heartbeat::call(const Progress& progress) {
  last_ = {.iteration = progress.iteration, .objective = progress.objective, .optimality = progress.optimality};
  // What the callback does with the library is no part of this fit. If it throws, the fit is over anyway.
  current = nullptr;
  latch_.callback()(progress);
  current = this;
  last_call_ = now();
}

RIDGELINE_INLINE bool show_iteration(const IterationCallback& on_iteration, const Progress& progress) {
  const bool is_wanted = on_iteration(progress);
  return Heartbeat::show(progress) && is_wanted;
}

RIDGELINE_INLINE Latch::Latch(const IterationCallback& callback) {
  if (callback)
    callback_ = [this, &callback](const Progress& progress) { return is_wanted_ = is_wanted_ && callback(progress); };
}

}  // namespace ridgeline::detail
