#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/solvers/yardstick.hpp>

namespace ridgeline::detail {

/// Replaces the scores of a block of rows by their proximal points for the given step.
using BlockProx = FunctionRef<void(Index first, Matrix& block, double step)>;

/// A loss with its kinks rounded off: its Moreau envelope, at scores shifted by `width` times the multipliers.
/// Less `offset()`, it is nowhere above the loss, and touches it where a multiplier is a subgradient.
template <OnDemand = {}>
class Envelope final : public RowLoss {
 public:
  /// `slope` is the typical size of the loss's derivative.
  Envelope(const RowLoss& loss, BlockProx prox, const Vector& weights, double slope)
      : RowLoss({1, false, false}),
        multipliers(zeros(weights.size())),
        loss_(loss),
        prox_(prox),
        weights_(weights),
        slope_(slope) {}

  Vector multipliers;
  double width = 1;

  [[nodiscard]] double offset() const { return width * dot(product(multipliers, multipliers), weights_) / 2; }

  double differentiate(Index first, Matrix& block) const override {
    const Matrix shifted = shift(first, block, 0);
    Matrix nearest = shifted;
    prox_(first, nearest, width);
    block = nearest;
    double value = loss_.differentiate(first, block);
    for (Index i = 0; i < block.rows(); ++i) {
      const double s = weights_[first + i];
      double a = (shifted(i) - nearest(i)) / width;
      // Away from a kink the loss's own derivative is the same number, without the cancellation.
      if (std::abs(block(i) / s - a) * width <= 4 * epsilon * std::abs(shifted(i))) a = block(i) / s;
      block(i) = s * a;
      value += s * width * a * a / 2;
    }
    return value;
  }

  /// (1 - the slope of the proximal map) / width
  void curve(Index first, Matrix& block) const override {
    const Matrix ahead = shift(first, block, 1);
    const Matrix behind = shift(first, block, -1);
    Matrix high = ahead;
    Matrix low = behind;
    prox_(first, high, width);
    prox_(first, low, width);
    for (Index i = 0; i < block.rows(); ++i) {
      const double stuck = (ahead(i) - behind(i)) - (high(i) - low(i));
      const bool is_rounding = stuck <= 8 * epsilon * (std::abs(ahead(i)) + std::abs(high(i)));
      block(i) = is_rounding ? 0.0 : weights_[first + i] * stuck / (ahead(i) - behind(i)) / width;
    }
  }

  [[nodiscard]] double least_margin(const Matrix& /*direction*/) const override { return -infinity; }

 private:
  /// The shifted scores, moved by a small step to the given `side`.
  [[nodiscard]] Matrix shift(Index first, Matrix scores, double side) const {
    for (Index i = 0; i < scores.rows(); ++i) {
      scores(i) += width * multipliers[first + i];
      scores(i) += side * std::max(1e-9 * width * slope_, 1e3 * epsilon * std::abs(scores(i)));
    }
    return scores;
  }

  const RowLoss& loss_;
  BlockProx prox_;
  const Vector& weights_;
  double slope_;
};

/// The best intercept with all coefficients zero, by bisection on its derivative.
template <OnDemand = {}>
double best_intercept(const Risk& risk) {
  const auto slope = [&](double b) {
    Matrix scores = to_matrix(filled(risk.design().rows(), b), risk.design().rows());
    risk.loss().differentiate_all(scores);
    return sum_of(scores);
  };
  if (!risk.design().has_intercept() || slope(0) == 0) return 0;
  const double downhill = slope(0) > 0 ? -1 : 1;
  const auto is_short = [&](double distance) { return slope(downhill * distance) * downhill < 0; };
  constexpr double far = 1e300;
  double high = 1;
  while (high < far && is_short(high)) high *= 256;
  while (high > 1 / far && !is_short(high / 256)) high /= 256;
  double low = high / 256;
  for (int bit = 0; bit < 60; ++bit) (is_short((low + high) / 2) ? low : high) = (low + high) / 2;
  return downhill * high;
}

/// Minimizes a smooth loss plus the penalty, from parameters in the user's coordinates.
using SmoothSolve = FunctionRef<Solution(const RowLoss&, const Auto&, const Matrix&)>;

/// `Auto`'s solver for a loss with kinks: the method of multipliers (Rockafellar, 1976). Each round minimizes an
/// `Envelope`, whose derivatives become the next multipliers. The envelope's minimum is a lower bound, which
/// gives a duality gap for any penalty or none. `parameters` is a start, or empty; `multipliers` receives each
/// row's subgradient.
template <OnDemand = {}>
Matrix solve_by_multipliers(const Design& design, const RowLoss& loss, BlockProx prox, SmoothSolve solve_smooth,
                            Tracker& tracker, Matrix parameters, Vector& multipliers) {
  const Risk risk(design, loss, {zeros(design.features()), zeros(design.features())});
  const double intercept = best_intercept(risk);
  const Yardstick null(risk, {{}, to_matrix(filled(design.rows(), intercept), design.rows())});
  null.check_range();
  if (parameters.size() == 0) {
    parameters = zeros(design.cols(), 1);
    parameters(design.features()) = intercept;
  }
  // A narrow envelope needs fewer rounds, and more Newton steps in each. So it narrows only while rounds gain little.
  constexpr double narrowing = 0.25;
  constexpr double narrowest = 1e-8;
  Envelope envelope(loss, prox, design.weights(), null.derivative > 0 ? null.derivative : 1.0);
  double share = narrowing;
  double error = 1;
  constexpr int most_idle = 15;  // rounds in which the gap does not halve; the envelope reaches its narrowest in fewer
  double gap_to_halve = infinity;
  int idle = 0;
  struct {
    double value = infinity;
    double error = infinity;
    Matrix parameters;
    Vector multipliers;
  } best;
  tracker.report().solver = "method of multipliers";
  while (true) {
    envelope.width = share / null.curvature;
    // An error in the scores enters the gap as it is, and the envelope's minimum by its square.
    const Auto inner{.tolerance = std::clamp(error * error / (1e3 * share), 1e-15, 1e-4), .max_iterations = 200};
    const Solution smooth = solve_smooth(envelope, inner, parameters);
    parameters = smooth.parameters;
    Matrix scores = design.times(design.from_user(parameters));
    Matrix derivatives = scores;
    const double rounded = envelope.differentiate_all(derivatives);
    const double excess = risk.loss().differentiate_all(scores) - rounded;
    const double value = smooth.report.objective + excess;
    const double inexact = smooth.report.optimality * objective_scale(smooth.report.objective, smooth.null_value);
    const double last = std::exchange(error, relative_error(excess + envelope.offset() + inexact, value, null.value));
    for (Index i = 0; i < design.rows(); ++i) envelope.multipliers[i] = derivatives(i) / design.weights()[i];
    const bool is_bound =
        smooth.report.status == Status::converged || smooth.report.optimality <= tracker.tolerance() / 1e3;
    if (tracker.ends_at(value, error, is_bound && error <= tracker.tolerance())) break;
    if (value < best.value) best = {value, error, parameters, envelope.multipliers};
    idle = error < gap_to_halve / 2 ? 0 : idle + 1;
    if (idle == 0) gap_to_halve = error;
    if (idle == most_idle && best.value < infinity) {
      tracker.record(best.value, best.error);
      tracker.report().status = Status::stalled;
      multipliers = std::move(best.multipliers);
      return std::move(best.parameters);
    }
    if (!(error < last / 10)) share = std::max(share * narrowing, narrowest);
    if (!(error < 1)) error = 1;
  }
  multipliers = envelope.multipliers;
  return parameters;
}

}  // namespace ridgeline::detail
