#pragma once

// Projections onto the range of a singular Hessian. Each gives the vector of least norm that has the same product with
// the Hessian as x, and so the same scores.

#include <ridgeline/engine/problem/newton_system.hpp>
#include <ridgeline/engine/random.hpp>

namespace ridgeline::detail {

/// Near the least reduction of the residual that rounding lets a singular system reach.
inline constexpr double projection_accuracy = 1e-12;

/// In the norm of the system's factorization or preconditioner.
inline LinearSolution project_on_range(NewtonSystem& system, const Vector& x) {
  if (!system.inverse()) return system.solve(system.times(x), projection_accuracy, NewtonSystem::never);
  constexpr int refinements = 3;
  Vector projected = Vector::Zero(x.size());
  for (int step = 0; step < refinements; ++step) projected += system.inverse()->solve(system.times(x - projected));
  return {.x = std::move(projected), .done = true};
}

/// In the norm of the user's units, by way of the system's `SchurPreconditioner`. Let Q project onto the null space in
/// its norm, and E be its excess. The answer is the fixed point of x = x0 + Q E x, which one step reaches if Q E is
/// small. It is not `done` otherwise, as when features in large units depend on each other.
inline LinearSolution project_by_schur(NewtonSystem& system, const Vector& x, Random& random) {
  constexpr double most_left = 1e-3;  // one step leaves its square
  if (system.schur() == nullptr) return {};
  const Vector& E = system.schur()->norm_excess();
  const auto QE = [&](const Vector& v) -> Vector {
    const Vector excess = E.cwiseProduct(v);
    return excess - project_on_range(system, excess).x;
  };
  const Vector probe = random.normal(x.size(), 1);
  if (!(QE(probe).cwiseProduct(E).norm() <= most_left * E.norm())) return {};
  LinearSolution least = project_on_range(system, x);
  least.x += QE(least.x);
  return least;
}

/// In the norm of the user's units, whose square is the sum of `x[j]^2 / weights[j]`.
inline LinearSolution project_in_user_norm(NewtonSystem& system, const Vector& x, Vector weights, Random& random) {
  LinearSolution least = project_by_schur(system, x, random);
  if (least.done) return least;
  return system.solve_with(JacobiPreconditioner(std::move(weights)), system.times(x), projection_accuracy);
}

}  // namespace ridgeline::detail
