#pragma once

#include <ridgeline/optim/objective.hpp>

namespace ridgeline {

/// Lets the estimator choose the fastest solver for the shape, sparsity and conditioning of the data.
/// Its result does not depend on the units of the features.
struct Auto {
  [[no_unique_address]] detail::ByName by_name{};
  /// `converged` means that the objective is within this of its minimum, relative to
  /// `max(f, 1e-6 * f_null)`, where `f_null` is the objective with all coefficients zero.
  double tolerance = 1e-8;
  int max_iterations = 1000;

  static void list_settings(auto& self, auto& list) {
    list("tolerance", self.tolerance)("max_iterations", self.max_iterations);
  }
};

namespace detail {

using PlainObjective = double (*)(const Vector&, Vector&);

/// Optimizers that have no use for `prox` say so, so that an L1 penalty is refused at compile time.
template <class Method>
inline constexpr bool is_smooth_only = requires { requires Method::smooth_only; };

/// An optimizer that stops on a small gradient would wait forever at a kink.
template <class Method>
inline constexpr bool needs_smooth_loss = !std::same_as<Method, Auto> && requires(Method method) { method.tolerance; };

inline void check_stopping_rule(double tolerance, int max_iterations) {
  check_nonnegative("tolerance", tolerance);
  check_at_least("max_iterations", max_iterations, 0);
}

}  // namespace detail

/// `Auto`, or settings with a member `minimize(f, x0, on_iteration)` that returns a `Minimum`.
template <class Method>
concept Optimizer = std::same_as<Method, Auto> || requires(const Method& method, detail::PlainObjective& f,
                                                           Eigen::VectorXd x0, const IterationCallback& on_iteration) {
  { method.minimize(f, x0, on_iteration) } -> std::same_as<Minimum>;
};

}  // namespace ridgeline
