#pragma once

#include <ridgeline/solvers/problem/costs.hpp>
#include <ridgeline/solvers/problem/loss_function.hpp>

// How `Auto` chooses a method: from the shape of the rows and the properties of the loss and the penalty alone.
//
//   Loss and penalty      Rows                      Methods, each handing over to the next if it is slow or unsafe
//   squared, L2 or none   tall                      factorization
//                         wide                      dual Cholesky, factorization
//                         large and sparse          dual ascent if the penalty is strong, conjugate gradients
//   smooth, L2 or none    small                     Newton
//                         tall                      L-BFGS on a sampled Hessian, then Newton
//                         wide and dense            the same plan in the span of the rows, then as for any other
//                         other                     dual ascent if it suits, Newton with conjugate gradients
//   smooth, L1 or bounds  any                       proximal Newton; if very wide, without features too rare to enter
//   smooth, group lasso   any                       proximal Newton on groups
//   smooth, a user's      any                       proximal gradient
//   with a straight tail  any                       a few such steps, interior point if it is nearly kinked, them again
//   with a kink           any                       dual ascent if it suits, interior point, the method of multipliers
//   not known to be smooth                          a trial as if it were, the method of multipliers
//
// Rows in chunks allow only sums, so there the squared loss is treated as any smooth one.

namespace ridgeline::detail {

enum class Algorithm {
  dual_ascent,
  row_space,
  dual_cholesky,
  factorization,
  conjugate_gradients,
  newton,
  newton_cg,
  proximal_newton,
  group_newton,
  proximal_gradient,
  interior_point,
  multipliers,
};

/// All that `plan` knows about a penalty.
struct PenaltyProperties {
  bool is_custom = false;  ///< known only by its value and its proximal map
  bool has_l1 = false;
  bool is_even = true;  ///< Every feature has the same L2 penalty,
  double l2 = 0;        ///< which is this.
  bool has_bounds = false;
  bool has_groups = false;  ///< It is a custom one whose groups are known.

  [[nodiscard]] constexpr bool is_smooth() const { return !is_custom && !has_l1 && !has_bounds; }
  [[nodiscard]] constexpr bool is_ridge() const { return is_smooth() && is_even && l2 > 0; }
};

struct Plan {
  std::vector<Algorithm> methods;  ///< in the order in which they are tried
  /// The iterations that Newton's methods get if another method follows.
  int trial_iterations = std::numeric_limits<int>::max();
  bool starts_with_lbfgs = false;    ///< L-BFGS goes before Newton's method.
  bool ends_with_newton = false;     ///< Steps are small work, so they go on to the last digits.
  bool drops_rare_features = false;  ///< Proximal Newton gets only the features that can enter.
};

/// Whether coordinate ascent on the dual is likely to beat the primal methods.
constexpr bool dual_is_quick(const Shape& shape, const LossProperties& loss, const PenaltyProperties& penalty) {
  if (loss.dual == DualForm::none || !penalty.is_ridge() || shape.is_pooled || !shape.is_fresh || shape.has_offsets)
    return false;
  const auto repeats = static_cast<double>(shape.repeats);
  // For the hinge it is the cheapest start on anything, and it watches its own progress.
  if (loss.dual == DualForm::hinge) return !is_small(repeats * barrier_fit_cost(shape, newton_step_cost(shape)));
  // For a smooth loss, the gap falls by a factor e in about 1 + kappa sweeps (Shalev-Shwartz and Zhang, 2013).
  constexpr double most_kappa = 10;
  const double kappa = (loss.dual == DualForm::logistic  ? 0.25
                        : loss.dual == DualForm::squared ? 1.0
                                                         : 2.0) *
                       shape.row_influence / penalty.l2;
  return shape.is_sparse && !is_small(repeats * sparse_fit_cost(shape)) && 4 * shape.features >= shape.rows &&
         kappa < most_kappa;
}

/// Whether the problem is a linear system, which one method solves for all outputs at once.
constexpr bool is_least_squares(const Shape& shape, const LossProperties& loss, const PenaltyProperties& penalty) {
  return loss.is_quadratic && penalty.is_smooth() && !shape.is_pooled;
}

inline Plan plan(const Shape& shape, const LossProperties& loss, const PenaltyProperties& penalty) {
  using enum Algorithm;
  Plan chosen;
  const auto add = [&](Algorithm method, bool suits = true) {
    if (suits) chosen.methods.push_back(method);
  };

  if (is_least_squares(shape, loss, penalty)) {
    const bool is_wide = shape.varying_columns > shape.rows;
    const bool has_dual_system = is_wide && penalty.is_even;
    const Index unknowns = has_dual_system ? shape.rows : shape.varying_columns;
    // Under a penalty, conjugate gradients prove as much. And sparse columns are seldom independent without spare rows.
    const bool is_tall_and_free = !(penalty.l2 > 0 && penalty.is_even) && shape.rows >= 2 * shape.varying_columns;
    const Index most = shape.is_sparse && !is_tall_and_free && shape.parts == 1 ? direct_size / 2 : direct_size;
    const bool factors = unknowns <= most || (!shape.is_sparse && (!is_wide || has_dual_system));
    add(dual_ascent, !factors && shape.parts == 1 && dual_is_quick(shape, loss, penalty));
    add(dual_cholesky, factors && has_dual_system);
    add(factorization, factors);
    add(conjugate_gradients, !factors || shape.is_sparse);  // sparse rows may be too many for QR
    add(factorization, !factors && unknowns <= direct_size);
    return chosen;
  }

  add(dual_ascent, dual_is_quick(shape, loss, penalty));
  const bool may_have_kink = loss.smoothness != Smoothness::smooth && loss.task != Task::multiclass && !shape.is_pooled;
  const bool may_be_straight = !penalty.is_custom && !penalty.has_bounds && shape.scores == 1 && !shape.is_pooled;
  if (may_have_kink && loss.smoothness == Smoothness::kinked) {
    add(interior_point, may_be_straight);
    add(multipliers);
    return chosen;
  }

  add(row_space, penalty.is_ridge() && loss.allows_newton && !may_have_kink && !loss.has_straight_tail &&
                     shape.is_fresh && row_space_pays(shape));
  if (penalty.has_groups && loss.allows_newton) {
    add(group_newton);
  } else if (penalty.is_custom || !loss.allows_newton) {
    add(proximal_gradient);
  } else if (!penalty.is_smooth()) {
    add(proximal_newton);
    chosen.drops_rare_features = shape.is_sparse && !shape.is_pooled && is_very_wide(shape) && shape.scores == 1 &&
                                 !loss.is_quadratic && !penalty.has_bounds;
  } else {
    constexpr double least_sampled_cost = 2e7;  // of a Newton step; below it, a sample saves less than it costs
    const Index columns = shape.features + 1;
    chosen.ends_with_newton = is_small(newton_step_cost(shape));
    // Applying a dense factor must cost less than a pass.
    const bool is_narrow = shape.is_sparse ? !shape.is_pooled && shape.scores == 1 && columns * columns <= shape.stored
                                           : columns <= 2 * direct_size;
    chosen.starts_with_lbfgs = is_narrow && newton_step_cost(shape) > least_sampled_cost && shape.rows >= 2 * columns;
    const bool factors = chosen.ends_with_newton || (chosen.starts_with_lbfgs && columns * shape.scores <= direct_size);
    add(factors ? newton : newton_cg);
  }
  if (may_be_straight && loss.has_straight_tail && !may_have_kink) {
    chosen.methods = {chosen.methods[0], interior_point, chosen.methods[0]};
    chosen.trial_iterations = 6;  // enough for the residuals to have about their final sizes
  }
  add(multipliers, may_have_kink);
  if (may_have_kink) chosen.trial_iterations = 60;  // Newton's method needs far fewer on a smooth loss
  return chosen;
}

/// How a path gets from one penalty to the next.
enum class PathMethod {
  warm_starts,  ///< by `solve`, from the last solution
  continued,    ///< by one proximal Newton solver, which keeps its gradient and its Gram matrix
  screened,     ///< in batches, on a copy of the likeliest features
};

constexpr PathMethod plan_path(const Shape& shape, const LossProperties& loss, const PenaltyProperties& penalty) {
  const bool is_smooth = loss.smoothness == Smoothness::smooth && loss.allows_newton;
  // Only `solve` guards against wild targets.
  if (!is_smooth || loss.has_straight_tail || penalty.is_smooth() || penalty.is_custom || shape.parts > 1)
    return PathMethod::warm_starts;
  return is_very_wide(shape) && shape.scores == 1 && !shape.is_pooled && !penalty.has_bounds ? PathMethod::screened
                                                                                             : PathMethod::continued;
}

/// What the types of X and of the penalty say about a problem.
enum class Storage { dense, sparse, pooled };
enum class PenaltyKind { even_l2, elastic_net, groups, custom };

/// A set of algorithms, as a template argument. A program compiles only those that its problems can reach.
enum class Reach : unsigned { nothing = 0, everything = ~0U };

constexpr unsigned bit_of(Algorithm method) { return 1U << static_cast<unsigned>(method); }
constexpr bool reaches(Reach reach, Algorithm method) { return (static_cast<unsigned>(reach) & bit_of(method)) != 0; }

/// The algorithms that `plan` can choose for some shape and some strength of the penalty.
constexpr Reach reach_of(Storage storage, const LossProperties& loss, PenaltyKind penalty) {
  using enum Algorithm;
  const bool by_gradient = penalty == PenaltyKind::custom || !loss.allows_newton;
  const bool in_memory = storage != Storage::pooled;
  const bool is_system = loss.is_quadratic && in_memory && !by_gradient;
  const bool has_dual = loss.dual == DualForm::hinge || (loss.dual != DualForm::none && storage == Storage::sparse);
  unsigned bits = 0;
  const auto add = [&](Algorithm method, bool can) { bits |= can ? bit_of(method) : 0; };
  add(dual_ascent, has_dual && in_memory && !by_gradient);
  add(row_space, storage == Storage::dense && !is_system && !by_gradient);
  add(dual_cholesky, is_system);
  add(factorization, is_system);
  add(conjugate_gradients, is_system && (storage == Storage::sparse || penalty != PenaltyKind::even_l2));
  add(newton, !is_system && !by_gradient);
  add(newton_cg, !is_system && !by_gradient);
  add(proximal_newton, penalty == PenaltyKind::elastic_net && !by_gradient);
  add(group_newton, penalty == PenaltyKind::groups && !by_gradient);
  // That one also checks the results of named optimizers.
  add(proximal_gradient, by_gradient || (penalty == PenaltyKind::groups && in_memory));
  const bool may_be_straight =
      loss.smoothness == Smoothness::kinked || (loss.task == Task::regression && !loss.is_quadratic);
  add(interior_point, may_be_straight && in_memory && !by_gradient);
  add(multipliers, loss.smoothness != Smoothness::smooth && loss.task != Task::multiclass && in_memory);
  return Reach{bits};
}

}  // namespace ridgeline::detail
