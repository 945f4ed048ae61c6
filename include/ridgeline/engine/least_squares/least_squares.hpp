#pragma once

#include <ridgeline/engine/least_squares/residuals.hpp>
#include <ridgeline/engine/problem/projection.hpp>
#include <ridgeline/engine/stopping/error_bound.hpp>

namespace ridgeline::detail {

/// Least squares by a factorization and iterative refinement (Björck, 1996).
///
/// 1. Factor the Hessian in the cheapest way that is accurate enough: see `Hessian::inverse`.
/// 2. Compute the gradient from X itself, so that the factorization's errors never reach the answer.
/// 3. Take the Newton step, and repeat from 2. For a quadratic, the decrement is the distance to the minimum, so each
///    step also certifies its point.
///
/// Returns false at once if sparse rows have a far cheaper `SchurComplement`, or if only QR would do and they make that
/// too costly.
inline bool solve_by_factorization(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr Index most_doubled_entries = 1 << 16;  // of X; doubled precision adds a fraction of a millisecond
  constexpr double last_digits = 1e-30;            // a relative decrement that leaves only rounding in the coefficients
  const SquaredResiduals residuals(part);
  const Design& design = residuals.design();
  Matrix weights = large_matrix(design.rows(), 1);
  weights = design.weights();
  const Curvature curvature(std::move(weights));
  const Hessian hessian(design, curvature, residuals.l2(), design.all_features());
  const double cost = newton_step_cost(size_of(design));
  // Without a penalty, QR tells more than conjugate gradients can.
  const bool may_yield = design.is_sparse() && residuals.outputs() == 1 && estimate.parameters.size() == 0 &&
                         (part.penalty.l2.minCoeff() > 0 || !hessian.qr_is_affordable());
  if (may_yield && !is_small(cost) && 4 * SchurComplement(design).cost() < cost) return false;
  const auto inverse = hessian.inverse(residuals.outputs());
  if (!inverse) return false;
  monitor.name_method(inverse->used_qr() ? "QR with refinement" : "Cholesky with refinement");
  residuals.report_rank(monitor, inverse->rank());

  const bool doubles_precision = inverse->used_qr() || design.rows() * design.features() <= most_doubled_entries;
  PreciseParameters u = residuals.null_parameters();
  double previous = infinity;
  Matrix G;
  for (bool first = true, ends = false; !ends; first = false) {
    const Vector values =
        doubles_precision && !first ? residuals.evaluate_accurately(u, G) : residuals.evaluate(u.high, G);
    Matrix steps(G.rows(), G.cols());
    double error = 0;
    for (Index k = 0; k < G.cols(); ++k) {
      steps.col(k) = inverse->solve(G.col(k));
      // Twice the decrement, which covers the error of the factorization.
      error = std::max(error, residuals.relative(G.col(k).dot(steps.col(k)), values, k));
    }
    const bool has_all_digits = !first && (!doubles_precision || error <= last_digits || error > previous / 4);
    ends = residuals.ends_at(monitor, values, error, error <= monitor.tolerance() && has_all_digits);
    if (ends && monitor.report().status != Status::converged) break;
    for (Index k = 0; k < G.cols(); ++k) u.subtract(k, steps.col(k));
    previous = error;
  }
  estimate = {residuals.to_user(u)};
  return true;
}

/// Returns whether steps from zero will keep the norm in the user's units least. Wide data surely has a null space, so
/// there it makes them.
inline bool keep_norm_least(const SquaredResiduals& residuals, NewtonSystem& system) {
  if (system.schur() != nullptr && system.schur()->norm_excess().isZero(0)) return true;
  const bool is_wide = std::ssize(positive_entries(residuals.design().scale())) > residuals.design().rows();
  if (is_wide) system.fix_preconditioner(JacobiPreconditioner(residuals.norm_weights()));
  return is_wide;
}

/// Turns a least-squares solution from conjugate gradients into the one of least norm in the user's
/// units. It is that already if it `is_least`, or if the design has full rank, which a random vector tests.
inline void take_least_norm(const SquaredResiduals& residuals, NewtonSystem& system, bool is_least,
                            PreciseParameters& u, Monitor& monitor) {
  constexpr double recovered = 1e-3;  // a null direction would leave an error of about 1
  const Design& design = residuals.design();
  const Indices varying = positive_entries(design.scale());
  Random random(0);
  if (std::ssize(varying) <= design.rows()) {
    Vector probe = Vector::Zero(design.cols());
    for (const Index j : varying) probe[j] = random.normal();
    if ((probe - project_on_range(system, probe).x).norm() < recovered)
      return residuals.report_rank(monitor, std::ssize(varying));
  }
  if (is_least) return;
  for (Index k = 0; k < residuals.outputs(); ++k) {
    const LinearSolution least = project_in_user_norm(system, u.high.col(k), residuals.norm_weights(), random);
    if (!least.done) {
      monitor.end(Status::stalled);
      continue;
    }
    u.high.col(k) = least.x;
    u.low.col(k).setZero();
  }
}

/// Least squares by preconditioned conjugate gradients on X (Hestenes and Stiefel, 1952), restarted from the true
/// gradient before the recurrence drifts. It stops on an `ErrorBound`.
inline bool solve_by_conjugate_gradients(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr double reduction = 1e-6;  // of the gradient between restarts
  const SquaredResiduals residuals(part);
  const Design& design = residuals.design();
  const Curvature curvature(design.weights());
  NewtonSystem system(CurvedRows(design, curvature), residuals.l2(), false);
  system.prepare_for_many_steps();
  const ErrorBound bound(system.sketch(), residuals.l2());
  const bool is_least = part.penalty.is_zero() && keep_norm_least(residuals, system);
  monitor.name_method("conjugate gradients");

  PreciseParameters u = residuals.null_parameters();
  if (estimate.parameters.size() > 0 && !is_least) u.high = design.from_user(estimate.parameters);
  Matrix G;
  while (true) {
    const Vector values = residuals.evaluate(u.high, G);
    const auto error_of = [&](Index k, const Vector& gradient) {
      return residuals.relative(std::min(bound(gradient), values[k]), values, k);  // a loss is never negative
    };
    double error = 0;
    for (Index k = 0; k < G.cols(); ++k) error = std::max(error, error_of(k, G.col(k)));
    if (residuals.ends_at(monitor, values, error, error <= monitor.tolerance())) break;
    for (Index k = 0; k < G.cols(); ++k) {
      const auto is_enough = [&](const Vector& r) { return error_of(k, r) <= monitor.tolerance() / 16; };
      u.subtract(k, system.solve(G.col(k), reduction, is_enough).x);
    }
  }
  if (part.penalty.is_zero() && monitor.report().status == Status::converged)
    take_least_norm(residuals, system, is_least, u, monitor);
  estimate = {residuals.to_user(u)};
  return !monitor.gave_up();
}

}  // namespace ridgeline::detail
