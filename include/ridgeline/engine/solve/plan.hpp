#pragma once

#include <ridgeline/engine/problem/situation.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>

namespace ridgeline::detail {

/// Those of the problem's algorithms that suit it, in the order in which they are tried.
inline Algorithms plan(const Situation& situation) {
  Algorithms chosen;
  for (const Algorithm& algorithm : situation.algorithms) {
    if (algorithm.suits(situation)) chosen.push_back(algorithm);
  }
  if (chosen.empty()) throw Error("no algorithm in this problem's list suits it");
  // After its trial and the interior-point method, the first one finishes a smooth loss with a straight tail.
  if (chosen.size() > 1 && situation.loss.has_straight_tail && !situation.may_have_kink()) chosen.push_back(chosen[0]);
  return chosen;
}

/// The iterations that the first algorithm gets if another follows.
inline int trial_iterations(const Situation& situation) {
  if (situation.has_kink()) return Monitor::no_limit;
  if (situation.may_have_kink()) return 60;  // Newton's method needs far fewer if the loss is smooth after all
  return situation.loss.has_straight_tail ? 6 : Monitor::no_limit;  // the residuals then have about their final sizes
}

/// Runs the algorithms that suit `part` in turn, until one ends the fit.
inline void follow_plan(std::span<const Algorithm> algorithms, const Subproblem& part, Monitor& monitor,
                        Estimate& estimate) {
  ProblemShape shape =
      shape_of(part.rows, part.loss().outputs(), std::ssize(part.losses), estimate.parameters.size() > 0);
  shape.repeats = part.repeats;
  shape.has_offsets = part.loss().has_offsets();
  const Situation situation{shape, part.loss().properties(), properties_of(part.penalty), algorithms};
  const Algorithms chosen = plan(situation);
  for (std::size_t at = 0; at < chosen.size(); ++at) {
    monitor.begin_method(at == 0 && chosen.size() > 1 ? trial_iterations(situation) : Monitor::no_limit);
    if (chosen[at].run(part, situation, monitor, estimate)) return;
  }
}

/// `follow_plan` as a `Solve`.
inline auto solver_with(std::span<const Algorithm> algorithms) {
  return [algorithms](const Subproblem& part, Monitor& monitor, Estimate& estimate) {
    follow_plan(algorithms, part, monitor, estimate);
  };
}

/// An `Algorithm::run` for a function that needs no `Situation`.
template <bool (*solve)(const Subproblem&, Monitor&, Estimate&)>
bool run_plainly(const Subproblem& part, const Situation& /*situation*/, Monitor& monitor, Estimate& estimate) {
  return solve(part, monitor, estimate);
}

/// How a path gets from one penalty to the next.
enum class PathMethod {
  warm_starts,  ///< by `solve`, from the last solution
  continued,    ///< by one proximal Newton solver, which keeps its gradient and its Gram matrix
  screened,     ///< in batches, on a copy of the likeliest features
};

constexpr PathMethod plan_path(const ProblemShape& shape, const LossProperties& loss,
                               const PenaltyProperties& penalty) {
  const bool is_smooth = loss.smoothness == Smoothness::smooth && loss.allows_newton;
  // Only `solve` guards against outlying targets.
  if (!is_smooth || loss.has_straight_tail || !penalty.has_blocks() || shape.parts > 1) return PathMethod::warm_starts;
  return path_screening_pays(shape) && shape.scores == 1 && !shape.is_pooled && !penalty.has_bounds
             ? PathMethod::screened
             : PathMethod::continued;
}

}  // namespace ridgeline::detail
