#pragma once

#include <ridgeline/engine/linalg/inverse.hpp>
#include <ridgeline/engine/linalg/jitter.hpp>
#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/minimize/measured_curvature.hpp>
#include <ridgeline/optim/newton.hpp>

namespace ridgeline {

namespace detail {

/// The objective's own Hessian, or central differences of its gradient.
inline Matrix hessian_of(const AnyObjective& f, const Vector& x) {
  const Index n = x.size();
  check_memory("the Hessian", n, n, 2);
  Matrix H(n, n);
  if (f.properties().has_hessian) {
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
  constexpr double least = 1e-12;  // relative to H: enough to raise a singular matrix above its rounding
  const double size = H.lpNorm<Eigen::Infinity>();
  const double first = std::max(damping / 10, size > 0 ? least * size : gradient.norm());
  Vector direction = -gradient;  // the limit of infinite damping
  const auto try_damping = [&](double added) {
    Matrix damped = H;
    damped.diagonal().array() += added;
    const auto inverse = Inverse::by_cholesky(std::move(damped), epsilon);
    if (!inverse || inverse->rank() < H.rows()) return false;
    direction = -inverse->solve(gradient);
    return true;
  };
  damping = 0;
  if (std::isfinite(H.sum()) && !try_damping(0))
    damping =
        factor_with_jitter(std::max(first, std::numeric_limits<double>::min()), 4, infinity, try_damping).value_or(0);
  return direction;
}

}  // namespace detail

RIDGELINE_INLINE Minimum Newton::run(const detail::AnyObjective& f, const Eigen::VectorXd& x0,
                                     const IterationCallback& on_iteration) const {
  using namespace detail;
  double damping = 0;
  const auto evaluate_f = evaluator(f);
  const auto step = [&](Point& at) {
    const auto direction = damped_newton_direction(hessian_of(f, at.x), at.gradient, damping);
    return wolfe_search(evaluate_f, at, direction, 1);
  };
  const auto leave_saddle = [&](Point& at) {
    return ScaledHessian(hessian_of(f, at.x), first_steps(at.x, at.x)).leave_saddle(evaluate_f, at);
  };
  Minimum result = descend({"Newton", tolerance, max_iterations}, f, x0, on_iteration, step, leave_saddle);
  result.report.jitter = damping;
  return result;
}

}  // namespace ridgeline
