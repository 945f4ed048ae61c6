#pragma once

#include <ridgeline/core/progress.hpp>

namespace ridgeline::detail {

/// Either of a fit's two callbacks. It remembers that the callback has returned false, and does not call it again. A
/// fit in several stages may finish one on the very iteration that is refused, and the next must then stop too.
class Latch {
 public:
  /// `callback` must outlive this object.
  explicit Latch(const IterationCallback& callback);
  Latch(const Latch&) = delete;
  Latch& operator=(const Latch&) = delete;

  [[nodiscard]] const IterationCallback& callback() const { return callback_; }
  [[nodiscard]] bool is_refused() const { return !is_wanted_; }

  /// The result of `stage()`, whose report says `cancelled` if this or `on_progress` was refused before it.
  auto run(const auto& stage) const;

 private:
  mutable bool is_wanted_ = true;
  IterationCallback callback_;
};

/// Carries the `Latch` of a fit's `on_progress` into every loop that runs on the calling thread, for as long as this
/// object lives. Each iteration of any solver is shown to it. In between, the loops over blocks of data `pulse`, which
/// repeats the last progress if nothing has been shown for a while. The clock decides only when the user is called,
/// never a result.
class Heartbeat {
 public:
  /// With an empty `callback`, which must outlive this object, that of an enclosing fit stays in force.
  explicit Heartbeat(const IterationCallback& callback) : source_(&callback), latch_(callback), outer_(current) {
    if (callback && (outer_ == nullptr || outer_->source_ != &callback)) current = this;
  }
  Heartbeat(const Heartbeat&) = delete;
  Heartbeat& operator=(const Heartbeat&) = delete;
  ~Heartbeat() { current = outer_; }

  [[nodiscard]] static bool is_heard() { return current != nullptr; }

  /// Whether the callback has returned false. It is not called again, and every solver should end.
  [[nodiscard]] static bool is_refused() { return is_heard() && current->latch_.is_refused(); }

  /// Returns whether the fit should go on.
  static bool show(const Progress& progress);

  /// The same, with the last progress, and only if it is time.
  static bool pulse() {
    constexpr double interval = 0.05;  // seconds
    if (is_heard() && now() - current->last_call_ >= interval) current->call(current->last_);
    return !is_refused();
  }

 private:
  /// In seconds, on a steady clock.
  static double now();

  void call(const Progress& progress);

  static inline thread_local Heartbeat* current = nullptr;

  const IterationCallback* source_;
  Latch latch_;
  Heartbeat* outer_;
  Progress last_{.objective = infinity, .optimality = infinity};
  double last_call_ = now();
};

/// Shows an iteration to both of a fit's callbacks, and returns whether the fit should go on.
bool show_iteration(const IterationCallback& on_iteration, const Progress& progress);

auto Latch::run(const auto& stage) const {
  const bool was_refused = is_refused() || Heartbeat::is_refused();
  auto result = stage();
  if (was_refused) result.report.status = Status::cancelled;
  return result;
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/support/heartbeat.ipp>
#endif
