#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/optim/stochastic.hpp>
#include <ridgeline/solvers/tracker.hpp>
#include <vector>

namespace ridgeline::detail {

/// Coordinate ascent on the dual of the hinge loss (Hsieh and others, 2008):
///
///     maximize  sum_i alpha_i - |w|^2 / 2,   with w = sum_i alpha_i y_i x_i and 0 <= alpha_i <= s_i / lambda.
///
/// An unpenalized intercept adds the constraint sum_i alpha_i y_i = 0, and is its multiplier in an augmented
/// Lagrangian that is updated after each sweep.
template <OnDemand = {}>
class HingeDual {
 public:
  /// `design` must not be standardized.
  HingeDual(const Design& design, const Vector& signs, double lambda)
      : design_(design), lambda_(lambda), w_(zeros(design.cols(), 1)), rows_(design.rows()) {
    double mean_square = 0;
    double positive = 0;
    for (Index i = 0; i < design.rows(); ++i) {
      rows_[i] = {0, design.weights()[i] / lambda, design.row(i, buffer_).squared_norm(), signs[i]};
      mean_square += design.weights()[i] * rows_[i].square;
      positive += signs[i] > 0 ? design.weights()[i] : 0.0;
    }
    constexpr double coupling = 0.05;  // of a row's square: holds the constraint, and barely slows a sweep
    stiffness_ = design.has_intercept() ? coupling * mean_square : 0.0;
    null_value_ = design.has_intercept() ? 2 * std::min(positive, 1 - positive) : 1.0;
  }

  /// Returns true if the fit is over, and false if the gap falls so slowly that Newton's method should go on.
  bool solve(Tracker& tracker) {
    constexpr int window = 6;  // rounds in which the gap must halve
    tracker.report().solver = "dual coordinate descent";
    double earlier = infinity;
    for (int round = 0;; ++round) {
      const auto [value, gap] = measure();
      const double error = relative_error(gap, value, null_value_);
      if (!std::isfinite(error)) return false;
      if (tracker.ends_at(value, error, error <= tracker.tolerance()))
        return tracker.report().status != Status::stalled;
      if (round % window == 1 && error > std::exchange(earlier, error) / 2) return false;
      ascend();
    }
  }

  [[nodiscard]] const Matrix& parameters() const { return w_; }

  [[nodiscard]] Vector alphas() const {
    Vector alpha(design_.rows());
    for (Index i = 0; i < alpha.size(); ++i) alpha[i] = rows_[i].alpha;
    return alpha;
  }

 private:
  struct Row {
    double alpha, bound, square, sign;
  };

  /// Sweeps over all rows, and then over those not held at a bound, until they are ten times nearer optimal.
  void ascend() {
    constexpr Index most_work = 10;  // in full sweeps
    Indices active = identity_order(design_.rows());
    const double first = sweep(active);
    for (Index work = 0; work < most_work * design_.rows() && violation_ > first / 10;) {
      work += std::ssize(active) + 1;
      sweep(active);
    }
  }

  /// Drops from `active` the rows pressed to a bound harder than any row was wrong in the last sweep. Returns
  /// the worst violation.
  double sweep(Indices& active) {
    random_.shuffle(active.data(), std::ssize(active));
    double& intercept = w_(design_.features());
    double worst = 0;
    std::size_t kept = 0;
    for (std::size_t at = 0; at < active.size(); ++at) {
      constexpr std::size_t ahead = 4;
      design_.prefetch(active, at, w_.data());
      if (at + ahead < active.size()) prefetch_address(&rows_[active[at + ahead]]);
      const Index i = active[at];
      Row& row = rows_[i];
      const Line x = design_.row(i, buffer_);
      const double slope = 1 - row.sign * (x.dot(w_.data()) + intercept);
      const bool held = slope < 0 ? row.alpha == 0 : row.alpha == row.bound;
      if (!held || std::abs(slope) <= violation_) active[kept++] = i;
      if (held || slope == 0) continue;
      worst = std::max(worst, std::abs(slope));
      const double next = std::clamp(row.alpha + slope / (row.square + stiffness_), 0.0, row.bound);
      const double change = row.sign * (next - row.alpha);
      row.alpha = next;
      x.add_to(change, w_.data());
      imbalance_ += change;
      intercept += stiffness_ * change;
    }
    active.resize(kept);
    intercept += stiffness_ * imbalance_;
    return violation_ = std::max(worst, std::abs(stiffness_ * imbalance_));
  }

  /// The objective and the duality gap. The dual point scales down the class that breaks the constraint.
  [[nodiscard]] std::pair<double, double> measure() const {
    const ConstView w(w_.data(), design_.features());
    Matrix scores = design_.times(w_);
    double value = lambda_ * dot(w, w) / 2;
    double positive = 0;
    double negative = 0;
    for (Index i = 0; i < design_.rows(); ++i) {
      value += design_.weights()[i] * std::max(1 - rows_[i].sign * scores(i), 0.0);
      (rows_[i].sign > 0 ? positive : negative) += rows_[i].alpha;
    }
    if (!design_.has_intercept()) return {value, value - lambda_ * (positive + negative - dot(w, w) / 2)};
    const double each = std::min(positive, negative);
    for (Index i = 0; i < design_.rows(); ++i) {
      scores(i) = each > 0 ? rows_[i].alpha * each / (rows_[i].sign > 0 ? positive : -negative) : 0.0;
    }
    const Matrix feasible = design_.transposed_times(scores);
    const ConstView v(feasible.data(), design_.features());
    return {value, value - lambda_ * (2 * each - dot(v, v) / 2)};
  }

  const Design& design_;
  double lambda_;
  Matrix w_;
  std::vector<Row> rows_;
  double stiffness_ = 0;
  double null_value_ = 1;
  double imbalance_ = 0;
  double violation_ = infinity;
  Random random_{0};
  Vector buffer_;
};

}  // namespace ridgeline::detail
