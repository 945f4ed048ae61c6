#pragma once

// Where columns are dependent to ten digits or more, but not exactly, their difference leaves next to no trace in a
// gradient. A factorization sees it. Conjugate gradients, which serve large problems, need this test.

#include <ridgeline/engine/stopping/null_model.hpp>
#include <ridgeline/engine/stopping/separation.hpp>

namespace ridgeline::detail {

/// Indicators and counts are either exactly dependent or clearly not.
inline bool holds_only_small_integers(const Design& design, const Indices& features) {
  constexpr double limit = 1e6;
  const Compressed columns = design.columns(features);
  for (Index at = 0; at < std::ssize(features); ++at) {
    const double unit = 1 / design.scale()[features[at]];
    bool are_small = std::abs(design.mean()[features[at]]) < limit;
    columns[at].for_each([&](Index, double x) {
      are_small = are_small && std::abs(x * unit) < limit && x * unit == std::floor(x * unit);
    });
    if (!are_small) return false;
  }
  return true;
}

/// The part of a random direction in the `free` features that moves the scores too little for conjugate gradients to
/// see. It is empty if there is none.
inline Matrix unseen_direction(const Objective& objective, const Indices& free) {
  constexpr int rounds = 3;
  constexpr double reduction = 1e-6;  // in each
  const Index cols = objective.matrix().cols();
  Vector held = Vector::Ones(cols);
  Matrix direction = Matrix::Zero(cols, objective.outputs());
  Random random(0);
  for (const Index j : parameter_places(objective.matrix(), 1, free)) {
    held[j] = 0;
    if (objective.matrix().scale()[j] != 0) direction.row(j) = random.normal(1, direction.cols());
  }
  const auto uniform = [](const ScoredRows& some) { return unsaturated_weights(some, -1); };
  const CurvedRows rows = objective.curved(objective.iterate(), uniform);
  NewtonSystem system(rows, held, false);
  for (int round = 0; round < rounds; ++round) {
    flat(direction) -= system.solve(system.times(flat(direction)), reduction, NewtonSystem::never).x;
    if (direction.norm() < 1e-3) return {};
  }
  for (const Index j : positive_entries(held)) direction.row(j).setZero();
  return direction;
}

/// What a Newton step along `direction` would gain, from the moves of the scores themselves. Zero if those are
/// rounding.
inline double gain_along(const Objective& objective, const Matrix& direction) {
  constexpr double beyond_rounding = 1e3;
  const StandardizedMatrix& design = objective.matrix();
  const Matrix sums = objective.reduce(objective.iterate(), by_sum, [&](const ScoredRows& some) {
    const Array moves = some.design.times(direction);
    return as_column({(some.loss.derivatives(some.scores).array() * moves).sum(),
                      (some.loss.curvatures(some.scores).array() * moves.square()).sum(),
                      some.design.weights().dot(moves.square().rowwise().sum().matrix())});
  });
  double rounding = 0;
  for (Index j = 0; j < design.cols(); ++j)
    rounding += std::pow(std::max(design.resolution(j), epsilon), 2) * direction.row(j).squaredNorm();
  return sums(2) > beyond_rounding * beyond_rounding * rounding && sums(1) > 0 ? sums(0) * sums(0) / (2 * sums(1))
                                                                               : 0.0;
}

/// Ends a large fit as `stalled` if its result, `parameters`, leaves such a gain among the features that have neither a
/// penalty nor a bound. Their coefficients would have to be too large for the scores to keep any digits.
inline void verify_no_hidden_gain(const Subproblem& part, Monitor& monitor, const Matrix& parameters) {
  const StandardizedMatrix& design = part.rows;
  const LossProperties& loss = part.loss().properties();
  const Index outputs = part.loss().outputs();
  const bool may_be_iterative = design.features() * outputs > (design.is_sparse() ? sparse_gram_size : direct_size);
  if (monitor.report().status != Status::converged || !may_be_iterative || !design.is_standardized() ||
      loss.smoothness == Smoothness::kinked || !loss.allows_newton)
    return;
  const Vector penalized = part.penalty.on_features();
  Indices free;
  for (Index j = 0; j < design.features(); ++j) {
    if (penalized[j] == 0 && !part.penalty.box.bounds(j) && design.scale()[j] != 0) free.push_back(j);
  }
  if (std::ssize(free) * outputs <= sparse_gram_size) return;

  Matrix direction;
  for (Index k = 0; k < std::ssize(part.losses); ++k) {
    Objective objective(design, part.losses[k], {penalized, Vector::Zero(penalized.size())});
    const double null_value = NullModel(objective).size.value;
    const double value = objective.evaluate(flat(design.from_user(parameters.middleCols(k * outputs, outputs)))).value;
    const double allowed = std::max(monitor.tolerance(), 1e-6) * objective_scale(value, null_value);
    if (value <= allowed) continue;
    if (direction.size() == 0) {
      const auto has_others = [&](const ScoredRows& some) {
        return as_column({holds_only_small_integers(some.design, free) ? 0.0 : 1.0});
      };
      if (objective.reduce(objective.iterate(), by_max, has_others)(0) > 0)
        direction = unseen_direction(objective, free);
      if (direction.size() == 0) return;
    }
    if (gain_along(objective, direction) > allowed) monitor.end(Status::stalled);
  }
}

}  // namespace ridgeline::detail
