#pragma once

#include <cstdio>
#include <ridgeline/core/error.hpp>
#include <ridgeline/core/report.hpp>
#include <ridgeline/core/types.hpp>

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

using Warn = std::function<void(std::string_view)>;

inline void warn_on_stderr(std::string_view message) {
  std::fprintf(stderr, "ridgeline: %.*s\n", static_cast<int>(message.size()), message.data());
}

/// Calls `warn` if the fit ended short of what was asked.
inline void warn_if_unfinished(const Report& report, const Warn& warn) {
  const char* advice = nullptr;
  switch (report.status) {
    case Status::max_iterations: advice = "raise max_iterations or the tolerance"; break;
    case Status::stalled: advice = "progress stopped short; standardize, or raise the tolerance or the penalty"; break;
    case Status::diverged: advice = "lower the step size, or standardize the features"; break;
    case Status::separable: advice = "no finite coefficients are best; add a penalty"; break;
    case Status::inseparable: advice = "no hyperplane separates the classes; give lambda > 0"; break;
    default: return;
  }
  if (!warn) return;
  warn(concat(std::string_view(report.solver), " ended as ", to_string(report.status), " after ", report.iterations,
              " iterations: ", advice));
}

}  // namespace detail
}  // namespace ridgeline
