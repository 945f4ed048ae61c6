#pragma once

#include <ridgeline/solvers/problem/problem.hpp>
#include <ridgeline/solvers/problem/problem_scale.hpp>

namespace ridgeline::detail {

/// A loss with its kinks rounded off: its Moreau envelope, at scores shifted by `width` times the multipliers.
/// Less `offset`, it is nowhere above the loss, and touches it where a multiplier is a subgradient.
class Envelope final : public LossFunction {
 public:
  /// `slope` is the typical size of the loss's derivative. `loss` must outlive this object.
  Envelope(const LossFunction& loss, Index rows, double slope)
      : LossFunction({}), multipliers(Vector::Zero(rows)), loss_(loss), slope_(slope) {}

  Vector multipliers;
  double width = 1;

  [[nodiscard]] double offset(const Vector& weights) const { return width * multipliers.cwiseAbs2().dot(weights) / 2; }

  double differentiate(RowBlock rows, Matrix& block) const override {
    const Matrix shifted = shift(rows.first, block, 0);
    Matrix nearest = shifted;
    loss_.prox(rows, nearest, width);
    block = nearest;
    double value = loss_.differentiate(rows, block);
    for (Index i = 0; i < block.rows(); ++i) {
      const double s = rows.weights[i];
      double a = (shifted(i) - nearest(i)) / width;
      // Away from a kink the loss's own derivative is the same number, without the cancellation.
      if (std::abs(block(i) / s - a) * width <= 4 * epsilon * std::abs(shifted(i))) a = block(i) / s;
      block(i) = s * a;
      value += s * width * a * a / 2;
    }
    return value;
  }

  /// (1 - the slope of the proximal map) / width
  void curve(RowBlock rows, Matrix& block) const override {
    const Matrix ahead = shift(rows.first, block, 1);
    const Matrix behind = shift(rows.first, block, -1);
    Matrix high = ahead;
    Matrix low = behind;
    loss_.prox(rows, high, width);
    loss_.prox(rows, low, width);
    for (Index i = 0; i < block.rows(); ++i) {
      const double stuck = (ahead(i) - behind(i)) - (high(i) - low(i));
      const bool is_rounding = stuck <= 8 * epsilon * (std::abs(ahead(i)) + std::abs(high(i)));
      block(i) = is_rounding ? 0.0 : rows.weights[i] * stuck / (ahead(i) - behind(i)) / width;
    }
  }

 private:
  /// The shifted scores, moved by a small step to the given `side`.
  [[nodiscard]] Matrix shift(Index first, Matrix scores, double side) const {
    auto z = scores.col(0).array();
    z += width * multipliers.segment(first, z.size()).array();
    if (side != 0) z += side * (1e3 * epsilon * z.abs()).max(1e-9 * width * slope_);
    return scores;
  }

  const LossFunction& loss_;
  double slope_;
};

/// The best intercept with all coefficients zero, by bisection on its derivative.
inline double best_intercept(const Objective& objective) {
  const auto slope = [&](double b) {
    return objective.loss().derivatives(Matrix::Constant(objective.design().rows(), 1, b)).sum();
  };
  if (!objective.design().has_intercept() || slope(0) == 0) return 0;
  const double downhill = slope(0) > 0 ? -1 : 1;
  const auto is_short = [&](double distance) { return slope(downhill * distance) * downhill < 0; };
  constexpr double largest = 1e300;  // near the end of a double's range
  double high = 1;
  while (high < largest && is_short(high)) high *= 256;
  while (high > 1 / largest && !is_short(high / 256)) high /= 256;
  double low = high / 256;
  for (int bit = 0; bit < 60; ++bit) (is_short((low + high) / 2) ? low : high) = (low + high) / 2;
  return downhill * high;
}

/// Solves a problem whose loss is smooth.
using SmoothSolve = void (*)(const Subproblem&, Monitor&, Estimate&);

/// The method of multipliers, for a loss with kinks (Rockafellar, 1976).
///
/// 1. Minimize the loss's `Envelope` plus the penalty, with `solve_smooth`.
/// 2. That minimum is a lower bound on the true one, which gives a duality gap for any penalty or none.
/// 3. Take the envelope's derivatives as the next multipliers, narrow it if the gap fell little, and repeat.
///
/// The estimate's `duals` are the sizes of the last multipliers.
inline bool solve_by_multipliers(const Subproblem& part, SmoothSolve solve_smooth, Monitor& monitor,
                                 Estimate& estimate) {
  const Design& design = part.design();
  const RowLoss& loss = part.loss();
  Matrix& parameters = estimate.parameters;
  if (part.penalty.custom == nullptr) part.rows.standardize(part.penalty.l2);  // once, for all the rounds
  const Objective objective(design, loss, part.penalty);
  const double intercept = best_intercept(objective);
  const ProblemScale null(objective, {{}, Matrix::Constant(design.rows(), 1, intercept)});
  null.check_range();
  monitor.null_value = null.value;
  if (parameters.size() == 0) {
    parameters = Matrix::Zero(design.cols(), 1);
    parameters(design.features()) = intercept;
  }
  // A narrow envelope needs fewer rounds, and more Newton steps in each. So it narrows only while rounds gain little.
  constexpr double narrowing = 0.25;
  constexpr double narrowest = 1e-8;
  Envelope envelope(loss.function(), design.rows(), null.derivative > 0 ? null.derivative : 1.0);
  const RowLoss rounded_loss = loss.with(envelope);
  double share = narrowing;
  double error = 1;
  constexpr int most_idle = 15;  // rounds in which the gap does not halve; the envelope reaches its narrowest in fewer
  double gap_to_halve = infinity;
  int idle = 0;
  struct {
    double value = infinity;
    double error = infinity;
    Estimate estimate;
  } best;
  const IterationCallback silent;
  monitor.name_method("method of multipliers");
  while (true) {
    envelope.width = share / null.curvature;
    // An error in the scores enters the gap as it is, and the envelope's minimum by its square.
    Monitor inner({.tolerance = std::clamp(error * error / (1e3 * share), 1e-15, 1e-4), .max_iterations = 200}, silent);
    solve_smooth({part.rows, {&rounded_loss, 1}, part.penalty}, inner, estimate);
    const Report& smooth = inner.report();

    const Matrix scores = design.times(design.from_user(parameters));
    Matrix derivatives = scores;
    const double excess = loss.value(scores) - rounded_loss.differentiate_all(derivatives);
    const double value = smooth.objective + excess;
    const double inexact = smooth.optimality * objective_scale(smooth.objective, inner.null_value);
    const double gap = excess + envelope.offset(design.weights()) + inexact;
    const double last = std::exchange(error, relative_error(gap, value, null.value));
    envelope.multipliers = derivatives.col(0).cwiseQuotient(design.weights());
    estimate.duals = envelope.multipliers.cwiseAbs();

    const bool is_bound = smooth.status == Status::converged || smooth.optimality <= monitor.tolerance() / 1e3;
    if (monitor.ends_at(value, error, is_bound && error <= monitor.tolerance())) return true;
    if (value < best.value) best = {value, error, estimate};
    idle = error < gap_to_halve / 2 ? 0 : idle + 1;
    if (idle == 0) gap_to_halve = error;
    if (idle == most_idle && best.value < infinity) {
      monitor.record(best.value, best.error);
      estimate = std::move(best.estimate);
      return monitor.end(Status::stalled);
    }
    if (!(error < last / 10)) share = std::max(share * narrowing, narrowest);
    if (!(error < 1)) error = 1;
  }
}

}  // namespace ridgeline::detail
