#pragma once

#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/minimize/measured_curvature.hpp>
#include <ridgeline/optim/descent.hpp>

namespace ridgeline {
namespace detail {

/// The objective's own Hessian, or central differences of its gradient.
template <Differentiable F>
Matrix hessian_of(F& f, const Vector& x) {
  const Index n = x.size();
  check_memory("the Hessian", n, n, 2);
  Matrix H(n, n);
  if constexpr (TwiceDifferentiable<F>) {
    H = f.hessian(x);
    if (H.rows() != n || H.cols() != n)
      reject("the Hessian is ", H.rows(), " x ", H.cols(), " but x has ", n, " entries");
  } else {
    for (Index j = 0; j < n; ++j) {
      const double step = std::cbrt(epsilon) * std::max(1.0, std::abs(x[j]));  // balances truncation and rounding
      const Vector move = step * Vector::Unit(n, j);
      H.col(j) = (evaluate(f, x + move).gradient - evaluate(f, x - move).gradient) / (2 * step);
    }
    symmetrize(H);
  }
  return H;
}

/// Solves (H + damping I) d = -g. The damping is zero if H is positive definite. If not, it starts from a
/// tenth of its last value and grows until the sum is (Levenberg and Marquardt).
inline Vector damped_newton_direction(const Matrix& H, const Vector& gradient, double& damping) {
  constexpr double least = 1e-12;  // relative to H: enough to lift a singular matrix above its rounding
  const double size = H.lpNorm<Eigen::Infinity>();
  const double first = std::max(damping / 10, size > 0 ? least * size : gradient.norm());
  for (damping = 0; damping < infinity && std::isfinite(H.sum());) {
    Matrix damped = H;
    damped.diagonal().array() += damping;
    const auto inverse = Inverse::by_cholesky(std::move(damped), epsilon);
    if (inverse && inverse->rank() == H.rows()) return -inverse->solve(gradient);
    damping = damping > 0 ? 4 * damping : std::max(first, std::numeric_limits<double>::min());
  }
  damping = 0;
  return -gradient;  // the limit of infinite damping
}

}  // namespace detail

/// Newton's method with a line search, damped where the Hessian is not positive definite; the report's
/// `jitter` is the last damping. It takes few steps, each cubic in the number of variables. Without
/// `f.hessian(x)` it differences the gradient. It does not stop at a saddle.
struct Newton {
  [[no_unique_address]] detail::ByName by_name{};
  /// Stops when the gradient is this small; see `minimize`.
  double tolerance = 1e-8;
  int max_iterations = 200;

  static constexpr bool smooth_only = true;

  template <Differentiable F>
  Minimum minimize(F& f, Eigen::VectorXd x0, const IterationCallback& on_iteration) const {
    double damping = 0;
    const auto evaluate = [&](detail::Vector x) { return detail::evaluate(f, std::move(x)); };
    const auto step = [&](detail::Point& at) {
      const auto direction = detail::damped_newton_direction(detail::hessian_of(f, at.x), at.gradient, damping);
      return detail::wolfe_search(evaluate, at, direction, 1);
    };
    const auto leave_saddle = [&](detail::Point& at) {
      return detail::ScaledHessian(detail::hessian_of(f, at.x), detail::first_steps(at.x, at.x))
          .leave_saddle(evaluate, at);
    };
    Minimum result = detail::descend("Newton", *this, f, std::move(x0), on_iteration, step, leave_saddle);
    result.report.jitter = damping;
    return result;
  }
};

}  // namespace ridgeline
