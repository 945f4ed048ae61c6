#pragma once

#include <ridgeline/engine/loss_function.hpp>
#include <ridgeline/engine/online/early_extremes.hpp>
#include <ridgeline/engine/online_state.hpp>
#include <ridgeline/engine/penalty_weights.hpp>
#include <ridgeline/losses/soft_threshold.hpp>
#include <ridgeline/views/one_row.hpp>

namespace ridgeline::detail {

/// `Auto`'s online steps, which depend on the units of no feature, nor of the target. They are normalized AdaGrad
/// (Ross, Mineiro and Langford, 2013). With d_j a feature less its running mean, s_j its typical size, and g the loss's
/// derivative over its typical size,
///
///     G_j += (g d_j)^2,     w_j -= rate * span * g d_j / (s_j sqrt(G_j)) / sqrt(features in a row).
///
/// - `span` is how far a score may have to move: the recent residuals' size, or 1 under a link or for classes.
/// - Only dense rows are centred, since a step must touch only a sparse row's nonzeros. For the same reason a
///   coefficient pays its penalty when a row has its feature, for all the steps since the last that did.
/// - A regression's step is implicit, so it cannot overshoot its own row.
/// - The result is the mean of the iterates, weighted by t^3, which leaves out the early ones and the noise.
/// - A row with a cell far beyond its column's typical size is passed over, since its step would undo all others.
/// - Under the log link, implicit steps shrink the rare large targets most. So the result's intercept is shifted until
///   its predictions add up to the targets.
class NormalizedSteps {
 public:
  /// `start` has a column for each output, with the intercepts last.
  NormalizedSteps(const Matrix& start, const LossProperties& loss, const PenaltyWeights& penalty, bool has_intercept,
                  bool is_sparse, bool stretches)
      : p_(start.rows() - 1),
        outputs_(start.cols()),
        is_regression_(loss.task == Task::regression),
        link_(loss.link),
        has_intercept_(has_intercept),
        centres_(has_intercept && !is_sparse),
        stretches_(stretches),
        is_even_((penalty.l1.array() == penalty.l1[0]).all() && (penalty.l2.array() == penalty.l2[0]).all()),
        derivatives_(outputs_),
        early_(centres_ ? p_ + 1 : 1) {
    // A warm start counts as so many rows, which the first new ones cannot undo.
    head_start_ = start.isZero(0) ? 0 : is_regression_ ? 100 : 10;
    total_ = std::pow(head_start_, 4) / 4;
    reserve_large(cells_, start.size());
    for (Index at = 0; at < start.size(); ++at) {
      const double w = start(at / outputs_, at % outputs_);
      cells_.push_back({.w = w, .start = w});
    }
  }

  [[nodiscard]] double coefficient(Index j, Index k) const {
    const Cell& c = cells_[j * outputs_ + k];
    return c.w - c.lag * inverse_total_ + (j == p_ ? shift_ : 0.0);
  }

  /// The result's score for a row.
  [[nodiscard]] double score(const Line& x, Index k) const {
    return score_by_coefficients(x, p_, [&](Index j) { return coefficient(j, k); });
  }

  /// `row.target` is as the loss takes it. The penalty is per unit of weight, with its L2 term times `l2_multiple`.
  /// `shown` receives the scores that the result gave the row before.
  void step(const OnlineRow& row, const LossFunction& loss, const PenaltyWeights& penalty, double l2_multiple,
            double* shown) {
    const Line x = centres_ ? written_out(row.x) : row.x;
    for (Index k = 0; k < outputs_; ++k) shown[k] = score(x, k);  // a short loop, whose cache misses overlap
    const double outcome = link_ == Link::none ? row.target - row.offset : row.target;
    if (steps_ < early_rows ? restarts_after(x, outcome) : has_outlier(x, outcome)) return;
    steps_ += 1;
    const double share = 1 / steps_;
    mean_weight_ += share * (row.weight - mean_weight_);
    const RowBlock target{0, &row.target, &row.weight, &row.offset};
    double present = 1;
    x.for_each([&](Index, double value) { present += centres_ || value != 0 ? 1 : 0; });
    for (Index k = 0; k < outputs_; ++k) derivatives_[k] = observe(x, k, share, row.input_epsilon);
    if (is_regression_) observe_target(outcome, share);
    mean_present_ += share * (present - mean_present_);
    if (steps_ == 1 && head_start_ == 0 && has_intercept_ && is_regression_) derivatives_[0] = start_intercept(row);
    const double first_score = derivatives_[0];
    loss.differentiate_row(target, derivatives_.data(), outputs_);
    const double unit = measure_loss(std::abs(row.target - row.offset - first_score));
    for (Index k = 0; k < outputs_ && unit > 0; ++k) {
      double g = derivatives_[k];
      const double stiffness =
          set_lengths(x, k, g / unit, rate * span_ / (unit * std::sqrt(mean_present_)), row.input_epsilon);
      if (is_regression_ && g != 0) {
        double beyond = first_score - stiffness * g;
        loss.differentiate_row(target, &beyond, 1);
        g = std::isfinite(beyond) ? g / std::max(2 - beyond / g, 1.0) : 0.0;  // by the secant
      }
      descend(x, k, g, penalty, l2_multiple);
    }
    const double time = steps_ + head_start_;
    total_ += time * time * time;
    inverse_total_ = 1 / total_;
    if (link_ == Link::log && has_intercept_) balance(row, shown[0], first_score);
  }

  static void archive(auto& self, auto& archive) {
    archive.as_numbers("cells", self.cells_);
    archive("steps", self.steps_)("total", self.total_)("inverse_total", self.inverse_total_);
    archive("mean_weight", self.mean_weight_)("mean_present", self.mean_present_)("reach", self.span_);
    archive("mean_square", self.mean_square_);
    if (!archive.has("shift")) return;  // a file of format 2
    archive("shift", self.shift_)("actual", self.actual_)("predicted", self.predicted_)("restarted",
                                                                                        self.has_restarted_);
    archive("outliers", self.recent_outliers_);
    if (self.steps_ < early_rows) archive("early", self.early_);
  }

 private:
  // Tables of correlated columns gain from a higher rate, and texts from a lower one; from 3 to 5 it hardly matters.
  static constexpr double rate = 5;
  static constexpr double least_gradients = 1;
  static constexpr double early_rows = 16;

  /// All that one coefficient needs, in one cache line.
  struct alignas(64) Cell {
    double w = 0;
    double lag = 0;  ///< of the weighted mean of the iterates behind w, times their total weight
    double start = 0;
    double mean = 0;
    double sizes = 0;    ///< the sum of |d|
    double squares = 0;  ///< of d. Over `sizes` it is s: a rare indicator's height, and not its deviation.
    double gradients = 0;
    double stamp = 0;  ///< the step at which it last paid its penalty
  };

  Cell& cell(Index j, Index k) { return cells_[j * outputs_ + k]; }

  void move(Cell& c, double change) const {
    c.w += change;
    c.lag += total_ * change;
  }

  [[nodiscard]] Line written_out(const Line& x) const {
    if (x.index == nullptr && x.size == p_) return x;
    VectorMap all = scratch_vector<Cell>(p_);
    x.add_to(1, all.setZero().data());
    return {all.data(), nullptr, p_};
  }

  /// One of the early rows. If the last of them shows an outlier among them, all that they taught is forgotten, once.
  bool restarts_after(const Line& x, double outcome) {
    if (is_regression_) early_.add(0, outcome);
    if (centres_) x.for_each([&](Index j, double value) { early_.add(j + 1, value); });
    if (steps_ + 1 < early_rows || has_restarted_ || !early_.has_outlier()) return false;
    for (Cell& c : cells_) c = {.w = c.start, .start = c.start};
    steps_ = inverse_total_ = mean_square_ = shift_ = actual_ = predicted_ = 0;
    total_ = std::pow(head_start_, 4) / 4;
    span_ = 1;
    return has_restarted_ = true;
  }

  /// Several outliers in close succession are a lasting change, and their columns' sizes then start afresh. A single
  /// one only widens its column a little, so that a rare feature too can outgrow its size.
  bool has_outlier(const Line& x, double outcome) {
    constexpr double widening = 1.25;
    constexpr double least_values = 4;
    const bool is_lasting = recent_outliers_ > 3;
    bool has_any = false;
    const auto test = [&](Index j, double value) {
      const Cell& first = cell(j, 0);
      if (!(std::abs(value - first.mean) * first.sizes > outlying_size * first.squares) ||
          first.sizes * first.sizes < least_values * first.squares)
        return;
      has_any = true;
      const double factor = is_lasting ? first.squares / (first.sizes * first.sizes) : widening;
      for (Index k = 0; k < outputs_; ++k) {
        cell(j, k).sizes *= factor;
        cell(j, k).squares *= is_lasting ? factor : factor * factor;
      }
    };
    x.for_each(test);
    if (is_regression_) test(p_, outcome);
    recent_outliers_ = has_any ? recent_outliers_ + 1 : recent_outliers_ > 0.1 ? 0.98 * recent_outliers_ : 0.0;
    return has_any && !is_lasting;
  }

  /// The intercept's cell has no feature, and keeps the statistics of the target.
  void observe_target(double outcome, double share) {
    Cell& c = cell(p_, 0);
    const double size = steps_ > 1 ? std::abs(outcome - c.mean) : 0.0;
    c.mean += share * (outcome - c.mean);
    c.sizes += size;
    c.squares += size * size;
  }

  /// Keeps `predicted_` an estimate of what the present result would predict for all rows so far. A new row is a fair
  /// sample of those. It has had the scores `shown` from the result and `last` from the last iterate, and the result
  /// has just moved 4 / t of the way from the one to the other.
  void balance(const OnlineRow& row, double shown, double last) {
    constexpr double most_change = 0.1;  // in the logarithm, by one row
    if (steps_ < early_rows) return;
    const double mean = row.weight * std::exp(shown - shift_ + row.offset);
    const double earlier_weights = (steps_ * (steps_ - 1) - early_rows * (early_rows - 1)) / 2;
    const double move = 4 * (last - (shown - shift_)) / (steps_ + head_start_);
    if (predicted_ > 0)
      predicted_ *= std::exp(std::clamp(earlier_weights * mean / predicted_ * move, -most_change, most_change));
    actual_ += steps_ * row.weight * row.target;
    predicted_ += steps_ * mean;
    if (!(predicted_ < infinity)) actual_ = predicted_ = 0;
    shift_ = actual_ > 0 && predicted_ > 0 ? std::log(actual_ / predicted_) : 0.0;
  }

  /// Rounding is no difference.
  static double centred(const Cell& c, double x, double input_epsilon) {
    return std::abs(x - c.mean) > 4 * input_epsilon * std::abs(x) ? x - c.mean : 0.0;
  }

  /// Adds the row to its features' statistics, and returns its score under the last iterate.
  double observe(const Line& x, Index k, double share, double input_epsilon) {
    Cell& intercept = cell(p_, k);
    double sum = 0;
    x.for_each([&](Index j, double value) {
      if (value == 0 && !centres_) return;
      Cell& c = cell(j, k);
      const double old_mean = c.mean;
      if (centres_) c.mean += share * (value - c.mean);
      const double size = std::abs(centred(c, value, input_epsilon));
      // A few small values at first make a coefficient far too large for the usual ones.
      if (size * c.sizes > 4 * c.squares && c.sizes * c.sizes < 8 * c.squares) {
        const double kept = c.squares / (c.sizes * size);
        intercept.w += (1 - kept) * (c.w - c.start) * old_mean;
        intercept.lag += (1 - kept) * c.lag * old_mean;
        c.w = c.start + kept * (c.w - c.start);
        c.lag *= kept;
      }
      c.sizes += size;
      c.squares += size * size;
      sum += c.w * value;
    });
    return sum + intercept.w;
  }

  /// The first target says roughly where the scores lie, however far that is from zero.
  double start_intercept(const OnlineRow& row) {
    if (link_ == Link::none) cell(p_, 0).w = row.target - row.offset;
    if (link_ == Link::log) cell(p_, 0).w = (row.target > 0 ? std::log(row.target) : 0.0) - row.offset;
    return cell(p_, 0).w;
  }

  /// Follows the recent residuals and derivatives, and returns the typical size of the latter.
  double measure_loss(double residual) {
    if (!is_regression_ || link_ == Link::logistic) return mean_weight_;
    constexpr double most_growth = 10;  // of the span by one outlying target
    const double recent = 3 / (steps_ + 2);
    mean_square_ += recent * (derivatives_[0] * derivatives_[0] - mean_square_);
    if (link_ == Link::none)
      span_ = steps_ > 1 && span_ > 0 ? span_ + recent * (std::min(residual, most_growth * span_) - span_) : residual;
    return std::sqrt(mean_square_);
  }

  /// Finds the step's length for each entry of the row, and last for the intercept. Returns how far a unit derivative
  /// then moves the row's own score.
  double set_lengths(const Line& x, Index k, double g, double factor, double input_epsilon) {
    const double floor = least_gradients + head_start_;
    double* length = lengths_ = scratch<NormalizedSteps>(p_ + 1);
    double stiffness = 0;
    x.for_each([&](Index j, double value) {
      Cell& c = cell(j, k);
      *length = 0;
      if ((value != 0 || centres_) && c.squares > 0) {
        const double d = centred(c, value, input_epsilon);
        const double size = c.squares / c.sizes;
        c.gradients += (g * d) * (g * d);
        *length = factor / (size * std::sqrt(c.gradients + floor * size * size));
        stiffness += *length * d * d;
      }
      ++length;
    });
    *length = has_intercept_ ? factor / std::sqrt((cell(p_, k).gradients += g * g) + floor) : 0.0;
    return stiffness + *length;
  }

  void descend(const Line& x, Index k, double g, const PenaltyWeights& penalty, double l2_multiple) {
    const double* length = lengths_;
    double shift = 0;  // of the score at the means, which the intercept takes back
    x.for_each([&](Index j, double value) {
      const double own = *length++;
      if (own == 0) return;
      Cell& c = cell(j, k);
      const double range = stretches_ ? std::min(4 * c.squares / c.sizes, 1.0) : 1.0;  // roughly
      const double owed = range * own * mean_weight_ * (steps_ - std::exchange(c.stamp, steps_));
      const Index at = is_even_ ? 0 : j;
      double w = c.w - own * g * (value - c.mean);
      if (penalty.l1[at] > 0) w = soft_threshold(w, owed * penalty.l1[at]);
      if (penalty.l2[at] > 0) w /= 1 + range * owed * l2_multiple * penalty.l2[at];
      shift += (w - c.w) * c.mean;
      move(c, w - c.w);
    });
    move(cell(p_, k), -*length * g - shift);
  }

  Index p_;
  Index outputs_;
  bool is_regression_;
  Link link_;
  bool has_intercept_;
  bool centres_;
  bool stretches_;
  bool is_even_;  // all features have one penalty, which saves reading it for each
  double head_start_ = 0;
  std::vector<Cell> cells_;
  double steps_ = 0;
  double total_ = 0;  // of the iterates' weights
  double inverse_total_ = 0;
  double mean_weight_ = 0;
  double mean_present_ = 0;
  double span_ = 1;
  double mean_square_ = 0;  // of the recent derivatives
  double shift_ = 0;        // of the result's intercept
  double actual_ = 0;       // the sums of the targets, and of the predictions without that shift, weighted by t
  double predicted_ = 0;
  Vector derivatives_;
  EarlyExtremes early_;
  bool has_restarted_ = false;
  double recent_outliers_ = 0;
  double* lengths_ = nullptr;  // within one step
};

}  // namespace ridgeline::detail
