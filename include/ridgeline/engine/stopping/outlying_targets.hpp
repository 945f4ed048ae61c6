#pragma once

// A robust loss is chosen for data with outlying targets. One of 1e9 among ones would then be nearly all of the
// objective, and a tolerance relative to that would say nothing about the other rows. But on the loss's straight tail a
// target's derivative is the same however far away it is, so bringing it closer leaves the minimum where it was:
//
// 1. Clip the targets to within some typical residuals of their rows' current scores.
// 2. Solve that problem.
// 3. Stop if every clipped target still has the true one's derivative, and no outlying residuals remain. Else repeat.

#include <ridgeline/engine/problem/objective.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>

namespace ridgeline::detail {

/// A problem's rows and true targets, with the scores at some parameters.
class ScoredTargets {
 public:
  /// `parameters` are for the user's features. What `part` refers to must outlive this object.
  ScoredTargets(const Subproblem& part, const Matrix& parameters)
      : part_(part),
        parameters_(parameters),
        objective_(part.rows, part.loss(), part.penalty),
        x_(flat(part.rows.from_user(parameters))),
        scores_(objective_.scores_of(part.rows.all_features(), as_matrix(x_, part.rows.cols()))) {
    weights_ = objective_.reduce({x_, scores_}, by_sum, [](const ScoredRows& some) {
      Matrix weights = Matrix::Zero(bins, 1);
      for (Index i = 0; i < some.scores.size(); ++i) {
        const double residual = some.scores(i) + some.loss.offset(i) - some.loss.targets()[i];
        if (residual != 0)
          weights(std::clamp(std::ilogb(residual), -widest, widest) + widest) +=
              some.design.weights()[i % some.scores.rows()];
      }
      return weights;
    });
  }

  /// The median size of the residuals that exceed `floor`, to a power of two. Infinite if there are none.
  [[nodiscard]] double median_above(double floor) const {
    double total = 0;
    for (Index bin = 0; bin < bins; ++bin) total += size_in(bin) > floor ? weights_[bin] : 0.0;
    double below = 0;
    for (Index bin = 0; bin < bins && total > 0; ++bin) {
      below += size_in(bin) > floor ? weights_[bin] : 0.0;
      if (2 * below >= total) return size_in(bin);
    }
    return infinity;
  }

  /// The mean size of the residuals, each counted up to `radius`.
  [[nodiscard]] double mean_within(double radius) const {
    double mean = 0;
    for (Index bin = 0; bin < bins; ++bin) mean += weights_[bin] * std::min(size_in(bin), radius);
    return mean;
  }

  /// A clipped problem only lets scores move by about its radius. Below this radius, all that it could gain would be
  /// within the tolerance: beside the penalty, or beside the rounding of the scores. That happens where the parameters
  /// pass through most rows.
  [[nodiscard]] double least_useful_radius() const {
    static constexpr double far_score = 1e100;
    constexpr double share_of_scores = 1e-6;
    const Matrix sums = objective_.reduce({x_, scores_}, by_sum, [](const ScoredRows& some) {
      const Matrix distant = Matrix::Constant(some.scores.rows(), some.scores.cols(), far_score);
      const double slopes = some.loss.derivatives(distant).lpNorm<1>() + some.loss.derivatives(-distant).lpNorm<1>();
      return as_column({slopes, some.design.weights().dot(some.scores.cwiseAbs().rowwise().sum())});
    });
    double penalty = objective_.l1_value(x_) + objective_.l2_value(x_);
    if (part_.penalty.custom != nullptr)
      penalty += part_.penalty.custom->value(parameters_.topRows(part_.rows.features()));
    const double by_penalty = 16 * penalty / sums(0);
    return std::max(share_of_scores * sums(1), std::isfinite(by_penalty) ? by_penalty : 0.0);
  }

  [[nodiscard]] RowLoss clipped(double radius) const {
    RowLoss loss = part_.loss();
    if (radius < infinity) loss.clip(part_.rows, parameters_, radius);
    return loss;
  }

  /// How much less loss the rows have under `clipped`. Nothing if its derivatives are not the true ones, with all
  /// scores moved by `shift`.
  [[nodiscard]] std::optional<double> loss_hidden_by(const RowLoss& clipped, double shift = 0) const {
    const auto compare = [&](const Design& design, const RowLoss& whole, const RowLoss& cut) {
      Matrix slopes = design.times(as_matrix(x_, design.cols())).array() + shift;
      Matrix cut_slopes = slopes;
      const double hidden = whole.differentiate_all(slopes) - cut.differentiate_all(cut_slopes);
      return as_column({hidden, (slopes - cut_slopes).lpNorm<1>(), slopes.lpNorm<1>()});
    };
    const auto of_chunk = [&](const Design& chunk, const Matrix& Y) {
      return compare(chunk, part_.loss().on(chunk, Y), clipped.on(chunk, Y));
    };
    const Matrix sums = part_.rows.is_pooled() ? static_cast<const Pool&>(part_.rows).reduce(by_sum, of_chunk)
                                               : compare(part_.design(), part_.loss(), clipped);
    constexpr double slack = 1e-12;  // for a tail that only tends to be straight
    return sums(1) <= slack * sums(2) ? std::optional(sums(0)) : std::nullopt;
  }

 private:
  static constexpr int widest = 1000;  // binary exponents
  static constexpr Index bins = 2 * widest + 1;

  static double size_in(Index bin) { return std::ldexp(1.0, static_cast<int>(bin) - widest); }

  Subproblem part_;
  Matrix parameters_;
  Objective objective_;
  Vector x_;
  Matrix scores_;
  Vector weights_;  // of the rows whose residuals have each binary exponent
};

/// Solves `part` by `solve`, with its outlying targets clipped. The loss must have a straight tail.
inline void solve_despite_outliers(const Subproblem& part, Solve solve, Monitor& monitor, Estimate& estimate) {
  constexpr int most_rounds = 8;
  constexpr double medians = 64;  // the radius; a normal or a Laplace residual never gets there
  constexpr double dominant = 4;  // clipping is worth a solve if it tightens the tolerance by this factor
  const Matrix start =
      estimate.parameters.size() > 0 ? estimate.parameters : Matrix::Zero(part.rows.cols(), part.loss().outputs());
  std::optional<ScoredTargets> here(std::in_place, part, start);
  // Rows that the fit passes through say nothing about the noise.
  const double exact = 1e-9 * here->median_above(0);
  double least_radius = 0;
  double used = infinity;  // the radius in the last solve
  bool is_valid = false;   // whether that solve's result is the true problem's
  for (int round = 0;; ++round) {
    double radius = round < most_rounds
                        ? std::max({medians * here->median_above(exact), least_radius, here->least_useful_radius()})
                        : infinity;
    const auto tightens = [&](double wider) { return here->mean_within(wider) > dominant * here->mean_within(radius); };
    // The scores will move, so the tail must be straight well inside the radius.
    while (tightens(infinity) && !here->loss_hidden_by(here->clipped(radius / 2))) radius *= 16;
    if (is_valid && !tightens(used)) return;
    used = radius = tightens(infinity) ? radius : infinity;
    const RowLoss loss = here->clipped(radius);
    monitor.set_outlier_loss(radius < infinity ? here->loss_hidden_by(loss).value_or(0) : 0.0);
    solve({part.rows, {&loss, 1}, part.penalty, part.repeats}, monitor, estimate);
    if (monitor.report().status == Status::cancelled || monitor.report().status == Status::diverged) return;
    here.emplace(part, estimate.parameters);
    // A score that has come to rest against its clipped target would have gone further, so each needs room to spare.
    is_valid =
        radius == infinity || (here->loss_hidden_by(loss, radius / 8) && here->loss_hidden_by(loss, -radius / 8));
    if (!is_valid) least_radius = 16 * radius;
  }
}

}  // namespace ridgeline::detail
