#pragma once

#include <ridgeline/engine/dual/barrier_system.hpp>
#include <ridgeline/engine/dual/dual_rows.hpp>
#include <ridgeline/engine/heartbeat.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/engine/stopping/monitor.hpp>

namespace ridgeline::detail {

/// Coordinate ascent on the dual of the hinge, squared hinge, logistic or squared loss with an L2 penalty (Hsieh and
/// others, 2008; Yu, Huang and Lin, 2011). With C_i = s_i / lambda and w = sum_i alpha_i y_i x_i, the dual is
///
///     maximize  sum_i C_i g(alpha_i / C_i) - |w|^2 / 2,   for 0 <= alpha_i <= C_i,
///
/// where g(a) is a, or the entropy of a. For the squared hinge, alpha has no upper bound and g(a) is a - a^2 / 4. For
/// the squared loss, it has no bounds or sign, and g(a) is a y - a^2 / 2.
///
/// 1. Visit the rows in a random order, maximize over each one's alpha, and update w by that row.
/// 2. Update the intercept, which is the multiplier of the constraint sum_i alpha_i y_i = 0 in an augmented Lagrangian.
/// 3. After some sweeps measure the duality gap, and give up if it falls slowly.
template <DualForm loss>
class DualAscent {
 public:
  /// `design` must not be standardized. `y` holds signs, or the squared loss's targets, centred for an intercept.
  DualAscent(const Design& design, const DualRows& X, const Vector& y, double lambda)
      : design_(design), lambda_(lambda), X_(X), w_(Vector::Zero(X_.features())), rows_(design.rows()) {
    double mean_square = 0;
    double positive = 0;
    for (Index at = 0; at < design.rows(); ++at) {
      const Index i = X_.order[at];
      rows_[at] = {0,
                   design.weights()[i] / lambda,
                   X_.squares[at],
                   X_.own_squares[at],
                   is_squared ? 1 : y[i],
                   is_squared ? y[i] : -infinity};
      mean_square += design.weights()[i] * rows_[at].square;
      positive += y[i] > 0 ? design.weights()[i] : 0.0;
    }
    constexpr double coupling = 0.02;  // of a row's square: holds the constraint, and barely slows a sweep
    stiffness_ = design.has_intercept() ? coupling * mean_square : 0.0;
    const double share = design.has_intercept() ? positive : 0.5;
    null_value_ = is_squared         ? y.cwiseAbs2().dot(design.weights()) / 2
                  : is_hinge         ? 2 * std::min(share, 1 - share)
                  : is_squared_hinge ? 4 * share * (1 - share)
                                     : entropy(share);
    first_value_ = is_squared ? null_value_ : row_loss({}, 0);
  }

  /// Returns true if the fit is over, and false if another method should go on: because the gap falls slowly, or is
  /// `close_enough`. If a `rival` could solve the problem in that many operations, slowly means at a greater cost.
  bool solve(Monitor& monitor, double rival, double close_enough) {
    constexpr int window = is_hinge ? 6 : 2;  // rounds in which the gap must halve
    monitor.name_method("dual coordinate descent");
    monitor.null_value = null_value_;
    std::vector<double> errors;  // the least so far, after each round
    for (int round = 0;; ++round) {
      const auto [value, gap] = round == 0 ? std::pair(first_value_, first_value_) : measure();
      const double error = relative_error(gap, value, null_value_);
      if (!std::isfinite(error)) return false;
      if (monitor.ends_at(value, error, error <= monitor.tolerance()))
        return monitor.report().status != Status::stalled;
      errors.push_back(round == 0 ? error : std::min(error, errors.back()));
      const double spent = static_cast<double>(visits_) * visit_cost(size_of(design_));
      if (error <= close_enough || spent > rival) return false;
      if (rival == infinity && round > window && round % window == 1 && errors[round] > errors[round - window] / 2)
        return false;
      // The second half of the rounds so far sets the pace that is expected of the rest.
      const double gained = std::log(errors[round / 2] / errors[round]);
      const double wanted = std::log(errors[round] / std::max(monitor.tolerance(), close_enough));
      if (spent > rival / 8 && round >= 4 && spent / 2 * wanted > rival * gained) return false;
      ascend(error / monitor.tolerance());
    }
  }

  /// The point whose gap was measured. A new sum over the rows could cancel, and give another.
  [[nodiscard]] Matrix parameters() const {
    Matrix W = design_.transposed_times(signed_alphas());
    X_.put_shared(w_, W);
    W(design_.features()) = intercept_;
    return W;
  }

  [[nodiscard]] Vector signed_alphas() const {
    Vector alpha(design_.rows());
    for (Index at = 0; at < alpha.size(); ++at) alpha[X_.order[at]] = rows_[at].sign * rows_[at].alpha;
    return alpha;
  }

 private:
  static constexpr bool is_hinge = loss == DualForm::hinge;

  static constexpr bool is_squared_hinge = loss == DualForm::squared_hinge;
  static constexpr bool is_squared = loss == DualForm::squared;

  struct Row {
    double alpha, bound, square, own_square, sign;
    double own;  // the target of a squared loss, or the logit of alpha / bound
  };

  static double entropy(double a) { return a > 0 && a < 1 ? -a * std::log(a) - (1 - a) * std::log1p(-a) : 0.0; }
  static double row_loss(const Row& row, double m) {
    if (is_squared) return (m - row.own) * (m - row.own) / 2;
    if (is_squared_hinge) return m < 1 ? (1 - m) * (1 - m) : 0.0;
    return is_hinge ? std::max(1 - m, 0.0) : std::max(-m, 0.0) + std::log1p(std::exp(-std::abs(m)));
  }

  [[nodiscard]] double margin(const Row& row, const Line& x) const {
    return row.sign * (x.dot(w_.data()) + intercept_) + row.alpha * row.own_square;
  }

  /// For the hinge, sweeps over all rows, and then over those not held at a bound, until they are twenty times nearer
  /// optimal. The other losses hold no row, and their gap falls about fourfold in a sweep.
  void ascend(double shortfall) {
    constexpr Index most_work = 10;  // in full sweeps

    Indices active = identity_order(design_.rows());
    const double first = sweep(active);
    const auto is_far = [&](Index work) {
      return is_hinge || is_squared_hinge ? violation_ > first / 20 : work < 4 * design_.rows() && (shortfall /= 4) > 1;
    };
    for (Index work = 0; work < most_work * design_.rows() && is_far(work);) {
      work += std::ssize(active) + 1;
      sweep(active);
    }
  }

  /// The rows lie in a random order already, so short runs of them are shuffled whole, and are read together.
  void shuffle(Indices& active) {
    const Index run = std::ssize(active) > 10000 ? 8 : 1;
    const auto at = [&](Index place) { return active.begin() + place * run; };
    for (Index left = std::ssize(active) / run; left > 1; --left) {
      if (const Index other = random_.below(left); other != left - 1)
        std::swap_ranges(at(other), at(other + 1), at(left - 1));
    }
  }

  /// The best alpha, whose logit t solves  t + m + curvature * (alpha(t) - alpha) = 0; by safeguarded Newton steps.
  static double logistic_step(Row& row, double m, double curvature) {
    double low = -m - curvature * (row.bound - row.alpha);
    double high = -m + curvature * row.alpha;
    double t = std::clamp(row.own, low, high);
    double alpha = t == row.own ? row.alpha : row.bound / (1 + std::exp(-t));
    for (double step = infinity; step == infinity || (std::abs(step) > 0.5 && high - low > 0.1);
         alpha = row.bound / (1 + std::exp(-t))) {
      const double excess = t + m + curvature * (alpha - row.alpha);
      (excess > 0 ? high : low) = t;
      step = -excess / (1 + curvature * alpha * (1 - alpha / row.bound));
      if (std::abs(step) > std::max(0.5, (high - low) / 2)) step = (low + high) / 2 - t;
      t += step;
    }
    row.own = t;
    return alpha;
  }

  /// Drops from `active` the rows pressed to a bound harder than any row was wrong in the last sweep. Returns
  /// the worst violation.
  double sweep(Indices& active) {
    shuffle(active);
    double worst = 0;
    visits_ += std::ssize(active);
    Heartbeat::pulse();
    std::size_t kept = 0;
    for (std::size_t at = 0; at < active.size(); ++at) {
      constexpr std::size_t ahead = 4;
      X_.prefetch(active, at);
      if (at + ahead < active.size()) prefetch_address(&rows_[active[at + ahead]]);
      const Index i = active[at];
      Row& row = rows_[i];
      const Line x = X_.row(design_, i, buffer_);
      const double m = margin(row, x);
      const double softness = is_squared_hinge ? 0.5 / row.bound : 0.0;
      const double slope = 1 - m - softness * row.alpha;
      const bool held =
          (is_hinge || is_squared_hinge) && (slope < 0 ? row.alpha == 0 : is_hinge && row.alpha == row.bound);
      if (!held || std::abs(slope) <= violation_) active[kept++] = i;
      if (held || (is_hinge && slope == 0)) continue;
      worst = std::max(worst, std::abs(slope));
      const double curvature = row.square + stiffness_;
      const double next = is_hinge           ? std::clamp(row.alpha + slope / curvature, 0.0, row.bound)
                          : is_squared_hinge ? std::max(row.alpha + slope / (curvature + softness), 0.0)
                          : is_squared ? row.alpha + (row.own - m - row.alpha / row.bound) / (curvature + 1 / row.bound)
                                       : logistic_step(row, m, curvature);
      const double change = row.sign * (next - row.alpha);
      row.alpha = next;
      x.add_to(change, w_.data());
      imbalance_ += change;
      intercept_ += stiffness_ * change;
    }
    active.resize(kept);
    intercept_ += stiffness_ * imbalance_;
    return violation_ = std::max(worst, std::abs(stiffness_ * imbalance_));
  }

  /// The objective and the duality gap. The dual point is moved onto the constraint, and its w is summed anew.
  [[nodiscard]] std::pair<double, double> measure() const {
    std::array<double, 2> totals{};
    for (const Row& row : rows_) totals[row.sign > 0 ? 1 : 0] += row.alpha;
    const double each = std::min(totals[0], totals[1]);
    const Index p = w_.size();
    const Matrix sums =
        parallel_sum(design_.rows(), threads_for(design_.stored(), 2), p + 2, 1, [&](Range some, Matrix& sum) {
          Vector buffer;
          for (Index at = some.first; at < some.end(); ++at) {
            const Row& row = rows_[at];
            const Line x = X_.row(design_, at, buffer);
            double alpha = row.alpha;
            if (design_.has_intercept() && is_squared) alpha -= totals[1] * lambda_ * row.bound;
            if (design_.has_intercept() && !is_squared)
              alpha = each > 0 ? alpha * each / totals[row.sign > 0 ? 1 : 0] : 0.0;
            const double a = alpha / row.bound;
            if (alpha != 0) x.add_to(row.sign * alpha, sum.data());
            sum(p) += row.bound * row_loss(row, margin(row, x)) + row.alpha * row.alpha * row.own_square / 2;
            sum(p + 1) += row.bound * (is_hinge           ? a
                                       : is_squared_hinge ? a - a * a / 4
                                       : is_squared       ? a * (row.own - a / 2)
                                                          : entropy(a)) -
                          alpha * alpha * row.own_square / 2;
          }
        });
    const ConstVectorMap v(sums.data(), p);
    const double value = lambda_ * (sums(p) + w_.squaredNorm() / 2);
    return {value, value - lambda_ * (sums(p + 1) - v.squaredNorm() / 2)};
  }

  const Design& design_;
  double lambda_;
  Random random_{1};
  const DualRows& X_;
  Vector w_;  // over the features that rows share
  double intercept_ = 0;
  std::vector<Row> rows_;
  double stiffness_ = 0;
  double null_value_ = 1;
  double first_value_ = 1;
  double imbalance_ = 0;
  double violation_ = infinity;
  Index visits_ = 0;
  Vector buffer_;
};

/// Returns false if the gap fell too slowly. `estimate` then has the point that was reached, unless that is not finite.
inline bool solve_by_dual_ascent(const Subproblem& part, Monitor& monitor, Estimate& estimate) {
  const Design& design = part.design();
  const DualForm form = part.loss().properties().dual;
  const Vector& targets = part.loss().targets();
  const double centre = form == DualForm::squared && design.has_intercept() ? targets.dot(design.weights()) : 0.0;
  const Vector y = targets.array() - centre;

  const ProblemShape shape = size_of(design);
  const double rival = form == DualForm::hinge ? BarrierSystem(design, with_last(part.penalty.l2, 0)).cost() : infinity;
  const bool has_rival = barrier_is_affordable(shape, rival);
  const auto ascend = [&](auto dual) {
    const bool is_over = dual.solve(monitor, has_rival ? barrier_fit_cost(shape, rival) : infinity,
                                    has_rival && screening_pays(shape) ? screening_gap : 0);
    estimate = {dual.parameters(), -part.penalty.l2[0] * dual.signed_alphas().cwiseQuotient(design.weights()),
                monitor.report().optimality};
    estimate.parameters(design.features()) += centre;
    if (!is_over && !std::isfinite(estimate.parameters.sum())) estimate = {};
    return is_over;
  };
  const double lambda = part.penalty.l2[0];
  std::shared_ptr<const DualRows> own;
  std::shared_ptr<const DualRows>& X = part.dual_rows != nullptr ? *part.dual_rows : own;
  if (!X) X = std::make_shared<const DualRows>(design);
  if (form == DualForm::hinge) return ascend(DualAscent<DualForm::hinge>(design, *X, y, lambda));
  if (form == DualForm::squared_hinge) return ascend(DualAscent<DualForm::squared_hinge>(design, *X, y, lambda));
  if (form == DualForm::logistic) return ascend(DualAscent<DualForm::logistic>(design, *X, y, lambda));
  return ascend(DualAscent<DualForm::squared>(design, *X, y, lambda));
}

}  // namespace ridgeline::detail
