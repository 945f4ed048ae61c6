#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/linalg/golden_section.hpp>
#include <ridgeline/engine/proximal_newton/step_policies.hpp>

namespace ridgeline::detail {

/// The line search of proximal Newton: it moves `at` toward the minimum of the model, until the objective falls by a
/// share of what the model `promised`.
struct ProximalSearch {
  Objective& objective;
  const BlockPenalty& penalty;
  Point& at;
  double promised;
  bool has_flat_rows;  ///< The loss has no curvature on some rows, so there may be corners ahead.

  /// Whether to try `jump_to` first. It saves a pass over X if the step `reads_all` of it, and one evaluation of the
  /// loss, which is most of the work on short rows.
  [[nodiscard]] bool jump_pays(bool reads_all) const {
    if (!(promised > 1e3 * epsilon * value())) return false;
    if (objective.matrix().is_pooled()) return true;
    return steps_are_costly(objective) && (reads_all || (objective.design().has_cheap_gram() && !has_flat_rows));
  }

  /// Takes the whole step if that delivers, in one pass where `backtrack` takes two.
  [[nodiscard]] bool jump_to(const Vector& x) const {
    const double before = value();
    Matrix scores = objective.scores();
    Point old = std::exchange(at, objective.evaluate(x));
    if (value() <= before - sufficient_decrease * promised) return true;
    at = objective.evaluate(std::move(old.x), std::move(scores));
    return false;
  }

  /// Halves the step to `x` until it delivers. It works on the scores, so only the accepted point costs a pass.
  [[nodiscard]] bool backtrack(Vector x, Matrix scores, double null_value) const {
    constexpr int most_trials = 80;
    const double before = value();
    const double noise = value_noise * std::sqrt(std::abs(before)) * std::sqrt(std::abs(before) + std::abs(null_value));
    const BacktrackingResult found = backtracking_search(1, most_trials, [&](double length) {
      if (length < 1) {
        x = (x + at.x) / 2;
        scores = (scores + objective.scores()) / 2;
      }
      return value_at(x, scores) <= before - sufficient_decrease * length * promised + noise;
    });
    if (!found) return false;
    if (found.halvings > 0 && has_flat_rows) move_to_corner(x, scores);
    at = objective.evaluate(std::move(x), std::move(scores));
    return true;
  }

 private:
  [[nodiscard]] double value() const { return at.value + penalty.value(at.x); }

  [[nodiscard]] double value_at(const Vector& x, const Matrix& scores) const {
    const Matrix loss = objective.reduce(
        {x, scores}, by_sum, [](const ScoredRows& some) { return as_column({some.loss.value(some.scores)}); });
    return loss(0) + objective.l2_value(x) + penalty.value(x);
  }

  /// A step that was cut short may end before the corner that cut it, and the next would then meet the same one. So
  /// this lengthens it to the minimum along its line, which lies just past the corner, by golden sections.
  void move_to_corner(Vector& x, Matrix& scores) const {
    constexpr int sections = 24;
    const Vector step = x - at.x;
    const Matrix moves = scores - objective.scores();
    Bracket lengths{-1, 0, 1, value_at(x, scores)};  // beyond x; twice the step was too long
    const auto value_beyond = [&](double length) { return value_at(x + length * step, scores + length * moves); };
    if (!objective.matrix().is_pooled()) lengths.narrow(value_beyond, sections);
    x = objective.clamped(x + lengths.best * step);
    scores += lengths.best * moves;
  }
};

}  // namespace ridgeline::detail
