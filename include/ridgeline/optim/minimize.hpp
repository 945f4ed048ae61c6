#pragma once

#include <ridgeline/optim/lbfgs.hpp>
#include <ridgeline/optim/proximal_gradient.hpp>

namespace ridgeline {

struct MinimizeOptions {
  [[no_unique_address]] detail::ByName by_name{};
  IterationCallback on_iteration{};
  /// Told when the run ends short of its goal.
  std::function<void(std::string_view)> warn = detail::warn_on_stderr;
};

/// Minimizes `f` from `x0`. `Auto` means `ProximalGradient` if `f` has a penalty, and else `LBFGS`.
///
///     auto f = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
///       gradient = x.array().exp() - 2;
///       return x.array().exp().sum() - 2 * x.sum();
///     };
///     auto result = ridgeline::minimize(f, Eigen::VectorXd::Zero(3), ridgeline::LBFGS{});
///
/// `converged` means that no entry of the gradient exceeds the optimizer's `tolerance`. That is an
/// absolute test, so scale the tolerance with `f`, or give `f` a member `optimality(x, gradient, value)`.
template <Differentiable F, Optimizer Method = Auto>
[[nodiscard]] Minimum minimize(F&& f, const Eigen::VectorXd& x0, const Method& optimizer = {},
                               const MinimizeOptions& options = {}) {
  if constexpr (std::same_as<Method, Auto>) {
    using Chosen = std::conditional_t<Proximal<F>, ProximalGradient, LBFGS>;
    const Chosen chosen{.tolerance = optimizer.tolerance, .max_iterations = optimizer.max_iterations};
    return minimize(f, x0, chosen, options);
  } else {
    if (x0.size() == 0) detail::reject("x0 is empty");
    detail::check_finite("x0", x0);
    Minimum result = optimizer.minimize(f, x0, options.on_iteration);
    detail::warn_if_unfinished(result.report, options.warn);
    return result;
  }
}

}  // namespace ridgeline
