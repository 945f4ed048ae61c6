#pragma once

#include <ridgeline/engine/linalg/cone.hpp>
#include <ridgeline/engine/problem/objective.hpp>
#include <ridgeline/engine/problem/projection.hpp>
#include <ridgeline/engine/stopping/coupled_separation.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>

namespace ridgeline::detail {

/// Whether the loss may have no minimum: it can fall forever, and no penalty holds it back.
inline bool may_separate(const Objective& objective) {
  return objective.loss().properties().may_be_unbounded && objective.is_smooth() && objective.l2().sum() == 0;
}

/// Whether every row gains from scaling up the current scores, so that separation is complete.
inline bool separates_all(const Objective& objective) {
  return may_separate(objective) && objective.least_margin(objective.iterate()) > 0;
}

/// A row is saturated when its loss has all but stopped responding to its score, as for a point far on the right side
/// of the boundary. These are the responses below which it counts as such. A finite optimum can leave rows nearly
/// saturated too, so each lower level counts more of them back in.
inline constexpr std::array saturation_levels{1e-4, 1e-8, 1e-14};

/// Each row's weight for the outputs at which its loss still responds by more than `saturated`, and else zero.
inline Matrix unsaturated_weights(const ScoredRows& some, double saturated) {
  Matrix response = some.loss.derivatives(some.scores).cwiseAbs();
  if (some.loss.properties().allows_newton) response = response.cwiseMax(some.loss.curvatures(some.scores));
  saturated *= some.loss.response_unit();
  const auto weights = some.design.weights().array();
  for (auto output : response.colwise()) output = (output.array() > saturated * weights).select(weights, 0.0);
  return response;
}

/// The largest move of a score that the loss can see, and the most that a row loses.
inline Matrix largest_move_and_loss(const ScoredRows& some) {
  const Matrix& moves = some.scores;
  double largest = some.loss.is_multiclass() ? 0.0 : moves.lpNorm<Eigen::Infinity>();
  for (Index k = 1; some.loss.is_multiclass() && k < moves.cols(); ++k)
    largest = std::max(largest, (moves.col(k) - moves.col(0)).lpNorm<Eigen::Infinity>());
  return as_column({largest, -some.loss.least_margin(moves)});
}

/// The features that take part in a direction of the parameters.
inline Indices features_along(const StandardizedMatrix& design, const Vector& direction) {
  constexpr double least_share = 1e-6;  // of the largest move; less is an error of the projection
  Vector moves = Vector::Zero(design.features());
  for (Index at = 0; at < direction.size(); ++at) {
    const Index j = at % design.cols();
    if (j < moves.size())
      moves[j] = std::max(moves[j], std::abs(direction[at]) * design.scale()[j] * design.spread()[j]);
  }
  return positive_entries(moves.array() - least_share * moves.maxCoeff());
}

/// The component of `x` that lies in unpenalized parameters, and in the null space of the Hessian of `rows`. Nothing if
/// that takes a factorization that costs too much.
inline std::optional<Vector> null_space_component(const Objective& objective, const CurvedRows& rows, const Vector& x,
                                                  bool factor) {
  if (may_separate(objective)) {
    NewtonSystem system(rows, objective.l2(), factor);
    return x - project_on_range(system, x).x;
  }
  const Hessian hessian(rows, objective.l2(), objective.free_features());
  const auto inverse = hessian.inverse();
  if (!inverse) return std::nullopt;
  Vector hidden = Vector::Zero(x.size());
  if (!inverse->used_qr()) return hidden;
  const Indices places = objective.places_of(objective.free_features());
  const Matrix root = hessian.root();
  Vector free = gather(x, places);
  for (int refinement = 0; refinement < 3; ++refinement) free -= inverse->solve(root.transpose() * (root * free));
  for (Index i = 0; i < free.size(); ++i) hidden[places[i]] = free[i];
  return hidden;
}

struct Separation {
  enum class Verdict { none, found, unknown };
  Verdict verdict = Verdict::none;
  Indices features{};  ///< whose coefficients run off

  [[nodiscard]] bool is_found() const { return verdict == Verdict::found; }
  [[nodiscard]] bool is_ruled_out() const { return verdict == Verdict::none; }
};

/// The same as the next, for a coupled loss.
inline Separation find_coupled_separation(const Objective& objective, const Vector& x, bool factor) {
  constexpr double visible = 1e-3;
  for (const double level : {1e-4, 1e-7, 1e-10}) {
    const Vector hidden = flat_component(objective, x, level, factor);
    const Matrix moves = objective.design().times(hidden);
    if (moves.maxCoeff() - moves.minCoeff() < visible) return {};
    if (Indices features = falling_features(objective, hidden); !features.empty())
      return {Separation::Verdict::found, std::move(features)};
  }
  return {Separation::Verdict::unknown};
}

/// Looks for partial separation along unpenalized parameters at `x`, the point that `objective` last evaluated.
///
/// Iterates that run off leave some rows saturated and the scores of the others at rest. So the direction
/// that they run in is the component of `x` that the unsaturated rows cannot see. If there is none,
/// nothing is running off. If there is, and no row loses along it, that proves there is no optimum.
inline Separation find_separation(const Objective& objective, const Vector& x, bool factor) {
  constexpr double visible = 1e-3;  // a score moved by less than this is an error of the projection
  constexpr double slack = 1e-7;    // the same, relative to the largest move
  constexpr double noise = 1e-9;    // of the projection, which an outlier would magnify into a move
  if (objective.loss().coupled() != nullptr) return find_coupled_separation(objective, x, factor);
  const StandardizedMatrix& design = objective.matrix();
  for (const double saturated : saturation_levels) {
    const auto counted = [saturated](const ScoredRows& some) { return unsaturated_weights(some, saturated); };
    const auto any_saturated = [&](const ScoredRows& some) {
      const Matrix weights = counted(some);
      return as_column({static_cast<double>(std::count(weights.data(), weights.data() + weights.size(), 0.0))});
    };
    if (objective.reduce(objective.iterate(), by_max, any_saturated)(0) == 0) return {};
    auto found = null_space_component(objective, objective.curved(objective.iterate(), counted), x, factor);
    if (!found) break;
    Vector& hidden = *found;
    // A shift of all classes' scores is no move.
    for (Index at = objective.loss().is_multiclass() ? hidden.size() - 1 : -1; at >= 0; --at)
      hidden[at] -= hidden[at % design.cols()];
    if (hidden.norm() <= noise * x.norm()) return {};
    const Matrix moves = objective.scores_of(design.all_features(), as_matrix(hidden, design.cols()));
    const Matrix worst =
        objective.reduce({hidden, moves}, by_max, [](const ScoredRows& some) { return largest_move_and_loss(some); });
    if (worst(0) < visible) return {};
    if (worst(1) <= slack * worst(0)) return {Separation::Verdict::found, features_along(design, hidden)};
  }
  return {Separation::Verdict::unknown};
}

/// The unpenalized features and a 1 for the intercept, with a column for each row. Each feature is centred and scaled
/// by medians, so that an outlier cannot make its other entries look equal.
inline Matrix robustly_scaled_rows(const Objective& objective) {
  const Design& design = objective.design();
  Matrix rows;
  design.copy_rows(Range{0, design.rows()}, objective.free_features(), rows, false);
  const auto median = [](Vector values) {
    std::nth_element(values.data(), values.data() + values.size() / 2, values.data() + values.size());
    return values[values.size() / 2];
  };

  for (Index j = 0; j + 1 < rows.rows(); ++j) {
    if (design.has_intercept()) rows.row(j).array() -= median(rows.row(j));
    const Vector sizes = rows.row(j).cwiseAbs();
    if (sizes.maxCoeff() > 0) rows.row(j) /= median(gather(sizes, positive_entries(sizes)));
  }
  return rows;
}

/// The conditions a . d >= 0 under which no row loses along a direction d in the unpenalized parameters, as unit
/// columns.
inline Matrix conditions_of_no_loss(const RowLoss& loss, const Matrix& rows) {
  const Index m = rows.rows();
  Matrix A = Matrix::Zero(m * loss.outputs(), rows.cols() * std::max<Index>(loss.outputs(), 2));
  Index count = 0;
  for (Index i = 0; i < rows.cols(); ++i) {
    const Vector z = rows.col(i).stableNormalized();
    if (!loss.is_multiclass()) {
      for (const double side : {-1.0, 1.0}) {
        if (loss.margin_of_row(i, side) < 0) A.col(count++) = -side * z;
      }
      continue;
    }
    const auto own = static_cast<Index>(loss.targets()[i]);
    for (Index k = 0; k < loss.outputs(); ++k) {
      if (k == own) continue;
      A.col(count).segment(own * m, m) = z / std::numbers::sqrt2;
      A.col(count++).segment(k * m, m) = -z / std::numbers::sqrt2;
    }
  }
  return A.leftCols(count);
}

/// Decides from the data alone, where that is small work. If some direction meets those conditions and not all of them
/// with equality, the sum of their columns gains along it, and so has a projection on their cone that is not zero.
inline Separation decide_separation(const Objective& objective) {
  constexpr double slack = 1e-9;
  const Indices places = objective.places_of(objective.free_features());
  const auto size = static_cast<double>(places.size());
  const auto conditions = static_cast<double>(objective.matrix().rows() * objective.outputs());
  const bool is_joint = objective.outputs() > 1 && !objective.loss().is_multiclass();
  if (objective.matrix().is_pooled() || is_joint || objective.loss().coupled() != nullptr ||
      !is_small(conditions * size * size))
    return {Separation::Verdict::unknown};
  const Matrix A = conditions_of_no_loss(objective.loss(), robustly_scaled_rows(objective));
  const std::optional<Vector> found = project_on_cone(A, A * Vector::Ones(A.cols()), slack);
  if (!found) return {Separation::Verdict::unknown};
  if (found->norm() <= std::sqrt(slack)) return {};
  Vector direction = Vector::Zero(objective.size());
  for (Index i = 0; i < found->size(); ++i) direction[places[i]] = (*found)[i];
  return {Separation::Verdict::found, features_along(objective.matrix(), direction)};
}

/// Whether the loss can fall forever along some feature that the penalty leaves free.
inline bool may_run_off(const LossProperties& loss, const PenaltyWeights& penalty) {
  return loss.may_be_unbounded && penalty.on_features().minCoeff() == 0;
}

/// A penalty without bounds or groups that leaves free only the features that could be running off at `parameters`.
inline PenaltyWeights holding_at(const PenaltyWeights& penalty, const Matrix& parameters) {
  if (penalty.is_plain()) return penalty;
  Vector held = penalty.on_features();
  for (Index j = 0; j < held.size(); ++j) {
    for (const double w : parameters.row(j)) {
      const bool is_capped = (w > 0 && penalty.box.high(j) < infinity) || (w < 0 && penalty.box.low(j) > -infinity);
      if (is_capped || !penalty.box.is_inside(j, w)) held[j] = 1;
    }
  }
  return {held, Vector::Zero(held.size())};
}

/// Ends a fit as `separable` if its result, `parameters`, is on the way to infinity. Every test of optimality passes
/// there, since the loss has less and less left to gain.
inline void verify_optimum_is_finite(const Subproblem& part, Monitor& monitor, const Matrix& parameters) {
  const LossProperties& loss = part.loss().properties();
  const Status status = monitor.report().status;
  if (!may_run_off(loss, part.penalty) || status == Status::separable || status == Status::cancelled) return;
  // Without any penalty, Newton's method looks for itself before it converges.
  if (status == Status::converged && part.penalty.is_zero() && loss.smoothness == Smoothness::smooth &&
      loss.allows_newton)
    return;
  if (!part.rows.is_standardized()) part.rows.standardize(part.penalty.l2);
  const PenaltyWeights held = holding_at(part.penalty, parameters);
  if (!may_run_off(loss, held)) return;
  Objective objective(part.rows, part.loss(), held);
  const Point at = objective.evaluate(flat(part.rows.from_user(parameters)));
  Separation separation = find_separation(objective, at.x, objective.size() <= direct_size);
  // Heavy tails can saturate rows that a finite fit needs, and a fit that ended short may not have run off yet.
  const bool is_open = separation.verdict == Separation::Verdict::unknown || status != Status::converged;
  // The data alone does not know which way a bound lets a feature go.
  const bool can_decide = part.penalty.box.empty() || status == Status::converged;
  if (!separation.is_found() && is_open && can_decide) separation = decide_separation(objective);
  if (separation.is_found()) monitor.end_as_separable(std::move(separation.features));
}

}  // namespace ridgeline::detail
