#pragma once

#include <algorithm>
#include <ridgeline/solvers/newton_system.hpp>
#include <ridgeline/solvers/squares_problem.hpp>

namespace ridgeline::detail {

/// Iterative refinement: the factorization only proposes steps, and every residual comes from X. For a
/// quadratic the Newton decrement is the distance to the minimum, so each step also certifies its point.
template <OnDemand = {}>
void refine_squares(const SquaresProblem& problem, const Inverse& inverse, SquaresEstimate& estimate,
                    Tracker& tracker) {
  constexpr Index small = 1 << 16;       // entries of X that doubled precision handles in a fraction of a millisecond
  constexpr double last_digits = 1e-30;  // a relative decrement that leaves only rounding in the coefficients
  const Design& design = problem.design();
  const bool accurate = inverse.used_qr() || design.rows() * design.features() <= small;
  double previous = infinity;
  Matrix G;
  for (bool first = true;; first = false) {
    const bool doubled = accurate && !first;
    const Vector values = doubled ? problem.evaluate_accurately(estimate, G) : problem.evaluate(estimate.high, G);
    Matrix steps = G;
    double error = 0;
    for (Index k = 0; k < problem.outputs(); ++k) {
      const ConstView gradient = column(G, k);
      assign(column(steps, k), inverse.solve(gradient));
      // Twice the decrement, which covers the error of the factorization.
      error = std::max(error, relative_error(dot(gradient, column(steps, k)), values[k], problem.target(k).null_value));
    }
    const bool settled = !first && (!accurate || error <= last_digits || error > previous / 4);
    const bool ends = tracker.ends_at(problem.user_objective(values), error, error <= tracker.tolerance() && settled);
    if (ends && tracker.report().status != Status::converged) return;
    for (Index k = 0; k < problem.outputs(); ++k) estimate.subtract(k, column(steps, k));
    if (ends) return;
    previous = error;
  }
}

/// Conjugate gradients from `estimate`, restarted from the true residual.
template <OnDemand = {}>
void iterate_squares(const SquaresProblem& problem, const NewtonSystem<>& system, SquaresEstimate& estimate,
                     Tracker& tracker) {
  constexpr double reduction = 1e-6;  // between restarts, well above the drift of the recurrence
  Matrix G;
  while (true) {
    const Vector values = problem.evaluate(estimate.high, G);
    const auto error_of = [&](Index k, ConstView gradient) {
      return relative_error(system.error_bound(gradient), values[k], problem.target(k).null_value);
    };
    double error = 0;
    for (Index k = 0; k < problem.outputs(); ++k) error = std::max(error, error_of(k, column(G, k)));
    if (tracker.ends_at(problem.user_objective(values), error, error <= tracker.tolerance())) return;
    for (Index k = 0; k < problem.outputs(); ++k) {
      const auto is_enough = [&](const Vector& r) { return error_of(k, r) <= tracker.tolerance() / 16; };
      estimate.subtract(k, system.solve(to_vector(column(G, k)), reduction, is_enough).x);
    }
  }
}

/// Turns a least-squares solution from conjugate gradients into the one of least norm in the user's
/// units. It is that already if the design has full rank, which a random vector tests.
template <OnDemand = {}>
void take_least_norm(const SquaresProblem& problem, const NewtonSystem<>& system, SquaresEstimate& estimate,
                     Report& report) {
  constexpr double recovered = 1e-3;  // a null direction would leave an error of about 1
  const Design& design = problem.design();
  const Indices live = positive_entries(design.scale());
  if (std::ssize(live) <= design.rows()) {
    Random random(0);
    Vector probe = zeros(design.cols());
    for (const Index j : live) probe[j] = random.normal();
    add_scaled(probe, -1, system.visible_part(probe).x);
    if (norm(probe) < recovered) {
      report.rank = std::ssize(live) - (design.has_intercept() ? 1 : 0);
      return;
    }
  }
  Vector weights = problem.user_units();
  weights[design.features()] = design.scale()[design.features()];
  multiply(weights, weights);
  for (Index k = 0; k < problem.outputs(); ++k) {
    const LinearSolution least = system.visible_part(to_vector(column(estimate.high, k)), weights);
    if (!least.done) {
      report.status = Status::stalled;
      continue;
    }
    assign(column(estimate.high, k), least.x);
    fill(column(estimate.low, k), 0);
  }
}

}  // namespace ridgeline::detail
