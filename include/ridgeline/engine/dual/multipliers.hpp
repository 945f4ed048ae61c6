#pragma once

#include <ridgeline/engine/problem/problem_scale.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>

namespace ridgeline::detail {

/// A loss with its kinks rounded off: its Moreau envelope, at scores shifted by `width` times the multipliers.
/// Less `offset`, it is nowhere above the loss, and touches it where a multiplier is a subgradient.
class Envelope final : public LossFunction {
 public:
  /// `slope` is the typical size of the loss's derivative. `loss` must outlive this object.
  Envelope(const LossFunction& loss, Index rows, Index outputs, double slope)
      : LossFunction({}), multipliers(Matrix::Zero(rows, outputs)), loss_(loss), slope_(slope) {}

  Matrix multipliers;
  double width = 1;

  [[nodiscard]] double offset(const Vector& weights) const {
    return width * multipliers.rowwise().squaredNorm().dot(weights) / 2;
  }

  double differentiate(RowBlock rows, Matrix& block) const override {
    const Matrix shifted = shift(rows.first, block, 0);
    Matrix nearest = shifted;
    loss_.prox(rows, nearest, width);
    block = nearest;
    double value = loss_.differentiate(rows, block);
    for (Index i = 0, row = 0; i < block.size(); ++i, row = row + 1 < block.rows() ? row + 1 : 0) {
      const double s = rows.weights[row];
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
    for (Index i = 0; i < block.size(); ++i) {
      const double stuck = (ahead(i) - behind(i)) - (high(i) - low(i));
      const bool is_rounding = stuck <= 8 * epsilon * (std::abs(ahead(i)) + std::abs(high(i)));
      block(i) = is_rounding ? 0.0 : rows.weights[i % block.rows()] * stuck / (ahead(i) - behind(i)) / width;
    }
  }

 private:
  /// The shifted scores, moved by a small step to the given `side`.
  [[nodiscard]] Matrix shift(Index first, Matrix scores, double side) const {
    auto z = scores.array();
    z += width * multipliers.middleRows(first, z.rows()).array();
    if (side != 0) z += side * (1e3 * epsilon * z.abs()).max(1e-9 * width * slope_);
    return scores;
  }

  const LossFunction& loss_;
  double slope_;
};

/// The best intercept of output `k` with all coefficients zero, by bisection on its derivative.
inline double best_intercept(const Objective& objective, Index k, int bits = 60) {
  const auto slope = [&](double b) {
    return objective.loss()
        .derivatives(Matrix::Constant(objective.design().rows(), objective.outputs(), b))
        .col(k)
        .sum();
  };
  if (!objective.design().has_intercept() || slope(0) == 0) return 0;
  const double downhill = slope(0) > 0 ? -1 : 1;
  const auto is_short = [&](double distance) { return slope(downhill * distance) * downhill < 0; };
  constexpr double largest = 1e300;  // near the end of a double's range
  double high = 1;
  while (high < largest && is_short(high)) high *= 256;
  while (high > 1 / largest && !is_short(high / 256)) high /= 256;
  double low = high / 256;
  for (int bit = 0; bit < bits; ++bit) (is_short((low + high) / 2) ? low : high) = (low + high) / 2;
  return downhill * high;
}

/// The method of multipliers, for a loss with kinks (Rockafellar, 1976).
///
/// 1. Minimize the loss's `Envelope` plus the penalty, with `solve_smooth`.
/// 2. That minimum is a lower bound on the true one, which gives a duality gap for any penalty or none.
/// 3. Take the envelope's derivatives as the next multipliers, narrow it if the gap fell little, and repeat.
///
/// The multipliers are the estimate's `duals`. If another method has left some, it starts from them.
inline bool solve_by_multipliers(const Subproblem& part, Solve solve_smooth, Monitor& monitor, Estimate& estimate) {
  const Design& design = part.design();
  const RowLoss& loss = part.loss();
  Matrix& parameters = estimate.parameters;
  const double known_bound = std::exchange(estimate.lower_bound, -infinity);
  if (part.penalty.custom == nullptr) part.rows.standardize(part.penalty.l2);  // once, for all the rounds
  const Objective objective(design, loss, part.penalty);
  Matrix intercepts(1, loss.outputs());
  for (Index k = 0; k < loss.outputs(); ++k) intercepts(k) = best_intercept(objective, k);
  const ProblemScale null(objective, {{}, design.times(Range{}, intercepts)});
  null.check_range();
  monitor.null_value = null.value;
  if (parameters.size() == 0) {
    parameters = Matrix::Zero(design.cols(), loss.outputs());
    parameters.row(design.features()) = intercepts.row(0);
  }
  // A narrow envelope needs fewer rounds, and more Newton steps in each. So it narrows only while rounds gain little.
  constexpr double narrowing = 0.25;
  constexpr double narrowest = 1e-8;
  Envelope envelope(loss.function(), design.rows(), loss.outputs(), null.derivative > 0 ? null.derivative : 1.0);
  const RowLoss rounded_loss = loss.with(envelope);
  double share = narrowing;
  double error = 1;
  if (estimate.duals.size() == envelope.multipliers.size() && estimate.gap < 1) {
    flat(envelope.multipliers) = estimate.duals;
    error = estimate.gap;
    share = std::clamp(std::sqrt(error), 1e-3, narrowing);
  }
  constexpr int most_idle = 15;  // rounds in which the gap does not halve; the envelope reaches its narrowest in fewer
  double gap_to_halve = infinity;
  int idle = 0;
  struct {
    double value = infinity;
    double error = infinity;
    Estimate estimate;
  } best;

  monitor.name_method("method of multipliers");
  while (true) {
    envelope.width = share / null.curvature;
    // An error in the scores enters the gap as it is, and the envelope's minimum by its square.
    const auto solve_within = [&](double tolerance) {
      Monitor own = Monitor::inner({.tolerance = tolerance, .max_iterations = 200});
      solve_smooth({part.rows, {&rounded_loss, 1}, part.penalty}, own, estimate);
      return own;
    };
    Monitor inner = solve_within(std::clamp(error * error / (1e3 * share), 1e-15, 1e-4));
    // If rounding kept it from that, a proof of less is enough for the gap.
    if (inner.report().status != Status::converged && inner.report().optimality < monitor.tolerance() / 2)
      inner = solve_within(monitor.tolerance() / 2);
    const Report& smooth = inner.report();

    const Matrix scores = design.times(design.from_user(parameters));
    Matrix derivatives = scores;
    const double excess = loss.value(scores) - rounded_loss.differentiate_all(derivatives);
    const double value = smooth.objective + excess;
    const double inexact = smooth.optimality * objective_scale(smooth.objective, inner.null_value);
    const double gap = excess + envelope.offset(design.weights()) + inexact;
    const double last = std::exchange(error, relative_error(gap, value, null.value));
    envelope.multipliers = derivatives.array().colwise() / design.weights().array();
    estimate.duals = flat(envelope.multipliers);

    const bool is_bound = smooth.status == Status::converged || smooth.optimality <= monitor.tolerance() / 1e3;
    // Under a very weak penalty, rounding can keep the envelope from proving what the last method did.
    const double proved = idle >= 2 ? relative_error(value - known_bound, value, null.value) : infinity;
    const bool is_proved = proved <= monitor.tolerance();
    if (monitor.ends_at(value, is_proved ? proved : error, is_proved || (is_bound && error <= monitor.tolerance())))
      return true;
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
