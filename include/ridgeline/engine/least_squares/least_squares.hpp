#pragma once

#include <ridgeline/engine/least_squares/residuals.hpp>
#include <ridgeline/engine/problem/newton_system.hpp>

namespace ridgeline::detail {

/// Least squares by a factorization and iterative refinement (Björck, 1996).
///
/// 1. Factor the Hessian in the cheapest way that is accurate enough: see `Hessian::inverse`.
/// 2. Compute the gradient from X itself, so that the factorization's errors never reach the answer.
/// 3. Take the Newton step, and repeat from 2. For a quadratic, the decrement is the distance to the minimum, so each
///    step also certifies its point.
///
/// Returns false at once if only QR would do, and sparse rows make that too costly.
inline bool solve_by_factorization(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr Index most_doubled_entries = 1 << 16;  // of X; doubled precision adds a fraction of a millisecond
  constexpr double last_digits = 1e-30;            // a relative decrement that leaves only rounding in the coefficients
  const SquaredResiduals residuals(part);
  const Design& design = residuals.design();
  const Curvature curvature(design.weights());
  const auto inverse = Hessian(design, curvature, residuals.l2(), design.all_features()).inverse(residuals.outputs());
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

/// Turns a least-squares solution from conjugate gradients into the one of least norm in the user's
/// units. It is that already if it `is_least`, or if the design has full rank, which a random vector tests.
inline void take_least_norm(const SquaredResiduals& residuals, const NewtonSystem& system, bool is_least,
                            PreciseParameters& u, Monitor& monitor) {
  constexpr double recovered = 1e-3;  // a null direction would leave an error of about 1
  const Design& design = residuals.design();
  const Indices varying = positive_entries(design.scale());
  Random random(0);
  if (std::ssize(varying) <= design.rows()) {
    Vector probe = Vector::Zero(design.cols());
    for (const Index j : varying) probe[j] = random.normal();
    if ((probe - system.visible_part(probe).x).norm() < recovered)
      return residuals.report_rank(monitor, std::ssize(varying));
  }
  if (is_least) return;
  for (Index k = 0; k < residuals.outputs(); ++k) {
    LinearSolution least = system.least_by_elimination(u.high.col(k), random);
    if (!least.done) least = system.visible_part(u.high.col(k), residuals.norm_weights());
    if (!least.done) {
      monitor.end(Status::stalled);
      continue;
    }
    u.high.col(k) = least.x;
    u.low.col(k).setZero();
  }
}

/// Least squares by preconditioned conjugate gradients on X (Hestenes and Stiefel, 1952), restarted from the true
/// gradient before the recurrence drifts. It stops on `NewtonSystem::error_bound`.
inline bool solve_by_conjugate_gradients(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  constexpr double reduction = 1e-6;  // of the gradient between restarts
  const SquaredResiduals residuals(part);
  const Design& design = residuals.design();
  const Curvature curvature(design.weights());
  NewtonSystem system(CurvedRows(design, curvature), residuals.l2(), false);
  system.prepare_for_many_steps();
  const bool is_wide = std::ssize(positive_entries(design.scale())) > design.rows();
  if (part.penalty.is_zero() && is_wide && !system.gives_least_norm()) system.keep_norm_least(residuals.norm_weights());
  // Only steps from zero keep the norm least.
  const bool is_least = part.penalty.is_zero() && system.gives_least_norm();
  monitor.name_method("conjugate gradients");

  PreciseParameters u = residuals.null_parameters();
  if (estimate.parameters.size() > 0 && !is_least) u.high = design.from_user(estimate.parameters);
  Matrix G;
  while (true) {
    const Vector values = residuals.evaluate(u.high, G);
    const auto error_of = [&](Index k, const Vector& gradient) {
      return residuals.relative(std::min(system.error_bound(gradient), values[k]), values,
                                k);  // a loss is never negative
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
