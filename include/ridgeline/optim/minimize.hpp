#pragma once

#include <ridgeline/optim/lbfgs.hpp>

namespace ridgeline {

/// The last argument of `minimize`.
struct MinimizeOptions {
  [[no_unique_address]] detail::ByName by_name{};
  /// Bounds for `Auto` and `LBFGS`, with an entry a variable, which may be infinite; or empty. `f` is never called
  /// outside them, and `x0` is first moved within.
  Eigen::VectorXd lower{};
  Eigen::VectorXd upper{};
  IterationCallback on_iteration{};
  /// Told when the run does not converge.
  std::function<void(const Message&)> warn = detail::warn_on_stderr;
};

namespace detail {

/// Returns whether any bound is finite.
bool check_start_and_bounds(const AnyObjective& f, const Vector& x0, const MinimizeOptions& options);

Minimum minimize_within_bounds(const AnyObjective& f, const Vector& x0, const LBFGS& settings,
                               const MinimizeOptions& options);
Minimum minimize_within_bounds(const AnyObjective& f, const Vector& x0, const Auto& settings,
                               const MinimizeOptions& options);
Minimum minimize_by_auto(const AnyObjective& f, const Vector& x0, const Auto& settings,
                         const IterationCallback& on_iteration);

/// A gradient that `f` never writes is zero, and passes every test. So where it is exactly that for variables that have
/// not moved, this looks at the values nearby, and ends the fit as `stalled` if one is lower.
void verify_unmoved_variables(const AnyObjective& f, const Vector& x0, const MinimizeOptions& options, Minimum& result);

}  // namespace detail

/// Minimizes `f` from `x0`.
///
///     auto f = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
///       gradient = x.array().exp() - 2;
///       return x.array().exp().sum() - 2 * x.sum();
///     };
///     auto result = ridgeline::minimize(f, Eigen::VectorXd::Zero(3), ridgeline::LBFGS{});
///
/// Under `Auto`, the units of f and of each variable do not matter. Under a named optimizer, `converged` means that no
/// entry of the gradient exceeds its `tolerance`. That is an absolute test, so scale the tolerance with `f`, or give
/// `f` a member `optimality(x, gradient, value)`.
template <Differentiable F, Optimizer Method = Auto>
[[nodiscard]] Minimum minimize(F&& f, const Eigen::VectorXd& x0, const Method& optimizer = {},
                               const MinimizeOptions& options = {}) {
  const auto& erased = detail::erased_objective(f);
  Minimum result;
  if (detail::check_start_and_bounds(erased, x0, options)) {
    if constexpr (std::same_as<Method, Auto> || std::same_as<Method, LBFGS>)
      result = detail::minimize_within_bounds(erased, x0, optimizer, options);
    else
      detail::reject(detail::at_setting("lower"), " and ", detail::at_setting("upper"),
                     " need the optimizer Auto or LBFGS");
  } else if constexpr (std::same_as<Method, Auto>) {
    result = detail::minimize_by_auto(erased, x0, optimizer, options.on_iteration);
  } else {
    result = optimizer.minimize(f, x0, options.on_iteration);
  }
  detail::verify_unmoved_variables(erased, x0, options, result);
  detail::warn_with(detail::advice_on_function(result.report), result.report, options.warn);
  return result;
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/minimize/minimize.ipp>
#endif
