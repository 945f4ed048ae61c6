#pragma once

#include <ridgeline/engine/dual/barrier_system.hpp>
#include <ridgeline/engine/dual/straight_pieces.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline::detail {

/// A primal-dual interior-point method for a loss of `StraightPieces` (Mehrotra, 1992; Portnoy and Koenker, 1997). It
/// takes some 10 to 25 steps, each a factorization, however the data is conditioned.
///
/// Its items are the rows, and then the coefficients with an L1 penalty, whose cost has the same form. Each has a
/// residual r, a dual variable a between `low` and `high`, and two slacks. The optimum is where
///
///     Z' a + l2 u = 0,    r - rounding a = above - below,    above (high - a) = below (a - low) = 0.
///
/// 1. Take Newton's step for these equations, and see how far it could go with all those factors still positive.
/// 2. From that, choose a positive value for the two products, and take the step that aims at it.
class InteriorPoint {
  using Items = Eigen::ArrayXd;

 public:
  /// `penalty` is in the coordinates of the `design`, which must be well scaled. They must outlive this object.
  InteriorPoint(const Design& design, const PenaltyWeights& penalty, BarrierSystem system, StraightPieces pieces)
      : design_(design),
        l1_(penalty.l1),
        l2_(penalty.l2),
        system_(std::move(system)),
        items_(std::move(pieces)),
        rows_(design.rows()),
        kinked_(positive_entries(penalty.l1)),
        u_(Vector::Zero(design.cols())) {
    const Items shares = (items_.high - items_.low) / (items_.high - items_.low).sum();
    const Items l1 = gather(penalty.l1, kinked_);
    if (design.has_intercept()) u_[design.features()] = (shares * items_.corner).sum();
    typical_ = (shares * (items_.corner - u_[design.features()]).abs()).sum();
    items_ = {joined(items_.corner, 0 * l1), joined(items_.low, -l1), joined(items_.high, l1),
              joined(items_.rounding, 0 * l1)};
    range_ = items_.high - items_.low;
    r_ = joined(Items::Constant(rows_, u_[design.features()]), 0 * l1) - items_.corner;
    to_high_ = from_low_ = range_ / 2;
    above_ = r_.max(0.0) + typical_;
    below_ = (-r_).max(0.0) + typical_;
    measure();
  }

  [[nodiscard]] double value() const { return value_; }
  /// An upper bound on the distance to the minimum, if `is_feasible`.
  [[nodiscard]] double gap() const { return gap_; }

  /// Whether the duals meet the conditions of the unpenalized features, up to rounding.
  [[nodiscard]] bool is_feasible() const {
    const double noise = 16 * epsilon * duals_.head(rows_).abs().sum();
    return (l2_.array() > 0 || l1_.array() > 0 || residual_.array().abs() <= noise).head(design_.features()).all();
  }

  /// Returns false if rounding leaves no step.
  bool step() {
    const Items by_above = above_ / to_high_;
    const Items by_below = below_ / from_low_;
    h_ = (items_.rounding + by_above + by_below).inverse();
    if (!(typical_ > 0) || !system_.factor(h_.head(rows_), l2_ + on_parameters(h_))) return false;
    const Direction predictor = direction(-above_, -below_);
    const double alpha = std::min(longest(predictor), 1.0);
    const double product = (above_ * to_high_ + below_ * from_low_).sum();
    const double reached = ((above_ + alpha * predictor.above) * (to_high_ - alpha * predictor.duals) +
                            (below_ + alpha * predictor.below) * (from_low_ + alpha * predictor.duals))
                               .sum();
    const double aim = std::pow(reached / product, 3) * product / (2 * range_.sum());
    const Direction d = direction((aim * range_ + predictor.above * predictor.duals) / to_high_ - above_,
                                  (aim * range_ - predictor.below * predictor.duals) / from_low_ - below_);
    constexpr double inside = 0.995;
    const double length = std::min(inside * longest(d), 1.0);
    if (!(length > 1e-6) || !d.parameters.allFinite()) return false;
    u_ += length * d.parameters;
    r_ += length * d.residuals;
    to_high_ -= length * d.duals;
    from_low_ += length * d.duals;
    above_ += length * d.above;
    below_ += length * d.below;
    measure();
    if (gap_ < 1e-5 * value_) restore_feasibility();
    return true;
  }

  [[nodiscard]] const Vector& parameters() const { return u_; }

  /// The rows' dual variables, each put on its bound if it is clearly heading there.
  [[nodiscard]] Items row_duals() const { return settled_duals().head(rows_); }

  /// The parameters, with zeros for those that the L1 penalty is clearly driving there.
  [[nodiscard]] Vector sparse_parameters() const {
    const Items a = settled_duals();
    Vector u = u_;
    for (Index at = 0; at < std::ssize(kinked_); ++at) {
      if (std::abs(a[rows_ + at]) < items_.high[rows_ + at]) u[kinked_[at]] = 0;
    }
    return u;
  }

 private:
  struct Direction {
    Vector parameters;
    Items residuals, duals, above, below;
  };

  static Items joined(const Items& first, const Items& second) {
    Items both(first.size() + second.size());
    both.head(first.size()) = first;
    both.tail(second.size()) = second;
    return both;
  }

  [[nodiscard]] Items settled_duals() const {
    return (above_ * range_ > typical_ * to_high_)
        .select(items_.high, (below_ * range_ > typical_ * from_low_).select(items_.low, duals_));
  }

  /// The entries of the coefficients' items, at their places among the parameters.
  [[nodiscard]] Vector on_parameters(const Items& values) const {
    Vector spread = Vector::Zero(u_.size());
    for (Index at = 0; at < std::ssize(kinked_); ++at) spread[kinked_[at]] = values[rows_ + at];
    return spread;
  }

  /// The gap is a sum of Fenchel-Young gaps, one for each item and for each L2 term.
  void measure() {
    // Each dual comes from its nearer bound, which keeps its digits.
    const Items& a = duals_ = (to_high_ < from_low_).select(items_.high - to_high_, items_.low + from_low_);

    residual_ = design_.transposed_times(a.head(rows_).matrix()).col(0) + on_parameters(a) + l2_.cwiseProduct(u_);
    const Items best = (r_ / items_.rounding.max(std::numeric_limits<double>::min())).min(items_.high).max(items_.low);
    value_ = (best * (r_ - items_.rounding * best / 2)).sum() + l2_.cwiseProduct(u_).dot(u_) / 2;
    gap_ = ((best - a) * (r_ - items_.rounding * (best + a) / 2)).sum() +
           (l2_.array() > 0)
               .select(residual_.array().square() / (2 * l2_.array()), (residual_.array() * u_.array()).abs())
               .sum();
    // Without an L2 term, a residual also costs its product with the optimum's parameter. The L1 term there is at most
    // the objective, and the intercept is the mean score.
    gap_ +=
        value_ * (l2_.array() == 0 && l1_.array() > 0).select(residual_.array().abs() / l1_.array(), 0.0).maxCoeff() +
        std::abs(residual_[design_.features()]) * (r_.abs() + items_.corner.abs()).head(rows_).maxCoeff();
  }

  /// A step stops short of the boundary, and so leaves a share of the residual; and where many rows tie, it adds its
  /// own rounding. This removes both, by moving the duals that are far from their bounds.
  void restore_feasibility() {
    for (int round = 0; round < 3 && !is_feasible(); ++round) {
      const BarrierSystem::Step step = system_.solve(Vector::Zero(rows_), residual_);
      const Items change = joined(step.duals, h_.tail(std::ssize(kinked_)) * gather(step.parameters, kinked_).array());
      if (!(change < to_high_ / 2 && -change < from_low_ / 2).all()) return;
      to_high_ -= change;
      from_low_ += change;
      measure();
    }
  }

  /// Newton's step, where the slacks would change by `above` and `below` if the duals stood still.
  [[nodiscard]] Direction direction(const Items& above, const Items& below) const {
    const Items e = r_ - items_.rounding * duals_ - (above_ + above) + (below_ + below);
    const BarrierSystem::Step step = system_.solve(e.head(rows_), residual_ + on_parameters(h_ * e));
    Direction d{step.parameters, joined(step.scores, gather(step.parameters, kinked_)), {}, {}, {}};
    d.duals = h_ * (d.residuals + e);
    d.duals.head(rows_) = step.duals;
    d.above = above + above_ / to_high_ * d.duals;
    d.below = below - below_ / from_low_ * d.duals;
    return d;
  }

  /// The length at which the first positive factor would reach zero.
  [[nodiscard]] double longest(const Direction& d) const {
    const double rate =
        (d.duals / to_high_).max(-d.duals / from_low_).max(-d.above / above_).max(-d.below / below_).maxCoeff();
    return rate > 0 ? 1 / rate : infinity;
  }

  const Design& design_;
  const Vector& l1_;
  const Vector& l2_;
  BarrierSystem system_;
  StraightPieces items_;
  Index rows_;
  Indices kinked_;  // the features with an L1 penalty
  Vector u_;
  Items duals_;  // as `measure` last found them
  Items range_, r_, to_high_, from_low_, above_, below_, h_;
  Vector residual_;     // of the first equation
  double typical_ = 0;  // the size of a residual at the start
  double value_ = 0;
  double gap_ = 0;
};

}  // namespace ridgeline::detail
