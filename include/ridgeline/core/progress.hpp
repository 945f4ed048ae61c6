#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/core/types.hpp>
#include <ridgeline/engine/message.hpp>
#include <ridgeline/engine/warnings.hpp>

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

}  // namespace ridgeline
