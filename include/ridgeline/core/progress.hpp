#pragma once

#include <ridgeline/core/error.hpp>
#include <ridgeline/core/report.hpp>
#include <ridgeline/core/types.hpp>
#include <ridgeline/core/warnings.hpp>

namespace ridgeline {

/// The state of a fit after an iteration, or after an epoch of a stochastic optimizer.
struct Progress {
  [[no_unique_address]] detail::ByName by_name{};
  int iteration = 0;
  double objective = 0;
  double optimality = 0;
  /// The iterate, valid during the call. Empty under `Auto`, which has coordinates of its own.
  std::span<const double> x{};
};

/// A function of `Progress`. If it returns `bool`, false stops the fit with `Status::cancelled`.
class IterationCallback {
 public:
  IterationCallback() = default;

  template <class F>
    requires(!std::same_as<F, IterationCallback> && std::invocable<F&, const Progress&>)
  IterationCallback(F f)
      : call_([f = std::move(f)](const Progress& progress) mutable {
          if constexpr (std::is_void_v<std::invoke_result_t<F&, const Progress&>>) {
            f(progress);
            return true;
          } else {
            return static_cast<bool>(f(progress));
          }
        }) {}

  /// Whether the fit should go on.
  bool operator()(const Progress& progress) const { return !call_ || call_(progress); }

  /// Whether anyone is listening.
  explicit operator bool() const { return static_cast<bool>(call_); }

 private:
  std::function<bool(const Progress&)> call_;
};

namespace detail {

/// Remembers that a callback has returned false, and does not call it again. A fit in several stages may finish one on
/// the very iteration that is refused, and the next must then stop too.
class Latch {
 public:
  /// `callback` must outlive this object.
  explicit Latch(const IterationCallback& callback) {
    if (callback)
      callback_ = [this, &callback](const Progress& progress) { return is_wanted_ = is_wanted_ && callback(progress); };
  }
  Latch(const Latch&) = delete;
  Latch& operator=(const Latch&) = delete;

  [[nodiscard]] const IterationCallback& callback() const { return callback_; }

  /// The result of `stage()`, whose report says `cancelled` if the refusal came before it.
  auto run(const auto& stage) const {
    const bool was_wanted = is_wanted_;
    auto result = stage();
    if (!was_wanted) result.report.status = Status::cancelled;
    return result;
  }

 private:
  mutable bool is_wanted_ = true;
  IterationCallback callback_;
};

}  // namespace detail
}  // namespace ridgeline
