#pragma once

#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/solvers/problem/joint_loss.hpp>
#include <ridgeline/solvers/problem/pool.hpp>
#include <ridgeline/solvers/problem/row_loss.hpp>

namespace ridgeline::detail {

/// What every linear estimator asks for. With weights s that sum to 1, it is to minimize over W and b
///
///     sum_i s_i loss(W' x_i + b + offset_i, y_i) + penalty(W).
///
/// Several regression outputs, or classes that are each fitted against the rest, are independent `parts` of one
/// problem. Copies share the rows. Solving may standardize those, which changes no answer.
struct Problem {
  std::shared_ptr<StandardizedMatrix> rows;  ///< a `Design`, or a `Pool`
  /// Of `rows_of_targets`: a column an output, or each row's class. A last column may hold offsets.
  std::shared_ptr<const Matrix> targets;
  std::shared_ptr<const LossFunction> loss;
  PenaltyWeights penalty;
  std::vector<TargetCoding> parts;
  Index scores = 1;  ///< A row has this many in one part: one, unless the loss is multiclass or parts are joined.
  double objective_factor = 1;  ///< The objective is reported times this.
  std::vector<TargetCoding>
      joined{};  ///< If not empty, a row has a score for each of these, which `loss` takes one by one.
  std::shared_ptr<const LossFunction> joint_loss{};

  /// Only for rows in memory.
  [[nodiscard]] Design& design() const { return static_cast<Design&>(*rows); }
  /// The columns of W.
  [[nodiscard]] Index outputs() const { return scores * std::ssize(parts); }

  [[nodiscard]] Problem part(Index k) const {
    Problem one = *this;
    one.parts = {parts[k]};
    return one;
  }
  [[nodiscard]] Problem with_penalty_times(double factor) const {
    Problem scaled = *this;
    scaled.penalty = penalty.times(factor);
    scaled.check_penalty_is_finite();
    if (!scaled.penalty.couples_outputs()) scaled.split_parts();
    return scaled;
  }
  /// The same problem on rows of its own, which can be standardized without changing these.
  [[nodiscard]] Problem with_own_rows() const {
    Problem own = *this;
    own.rows = design().clone();
    return own;
  }

  /// Makes all parts one, for a penalty that ties them together. Only for rows in memory.
  void join_parts() {
    if (rows->is_pooled()) reject("a penalty that ties several outputs together needs the rows in memory");
    joined = std::exchange(parts, {TargetCoding{}});
    scores = std::ssize(joined);
    joint_loss = std::make_shared<const JointLoss>(loss, rows->rows());
  }

  /// The reverse.
  void split_parts() {
    if (joined.empty()) return;
    parts = std::exchange(joined, {});
    scores = 1;
  }

  /// Makes this the problem of `factor` times the summed loss plus the L2 penalty.
  void divide_penalty_by_weight(double factor) {
    penalty.l2 /= rows->total_weight();
    check_penalty_is_finite();
    objective_factor = factor * rows->total_weight();
  }

  /// The loss of part `k`, in the user's units.
  [[nodiscard]] RowLoss row_loss(Index k = 0) const {
    return joined.empty() ? row_loss(parts[k]) : RowLoss(*joint_loss, design().weights(), *targets, joined);
  }

  /// The same with the target moved and scaled, as far as that leaves an equivalent problem. The result then depends
  /// neither on the offset of y nor on its units.
  ///
  /// - Under a loss of the residual alone, the intercept takes up any shift. Like a feature, a target has such
  ///   an anchor only if it is far from zero.
  /// - Under the squared loss the coefficients scale with the target, and a known penalty can follow them.
  [[nodiscard]] RowLoss standardized_loss(Index k = 0) const {
    TargetCoding coding = parts[k];
    if (loss->properties().task != Task::regression) return row_loss(k);
    if (!joined.empty()) {
      std::vector<TargetCoding> anchored = joined;
      for (TargetCoding& own : anchored) own.anchor = robust_anchor(own);
      return {*joint_loss, design().weights(), *targets, std::move(anchored)};
    }
    const std::span<const double> y = target_of(coding);
    if (!loss->properties().is_quadratic || penalty.custom != nullptr) {
      coding.anchor = robust_anchor(coding);
      return row_loss(coding);
    }
    const double reference = rows->has_intercept() ? y[0] : 0.0;
    const auto [least, most] = std::minmax_element(y.begin(), y.end());
    const double half_range = std::max(*most / 2 - reference / 2, reference / 2 - *least / 2);  // cannot overflow
    coding.unit = reciprocal_power_of_two(half_range);
    if (std::abs(reference) > far_from_zero * half_range) coding.anchor = reference;
    return row_loss(coding);
  }

  /// The scores of the rows in memory, under coefficients and intercepts in the user's coordinates.
  [[nodiscard]] Matrix scores_at(const Matrix& W) const { return design().times(design().from_user(W)); }

 private:
  [[nodiscard]] std::span<const double> target_of(const TargetCoding& coding) const {
    return {&(*targets)(0, coding.column), static_cast<std::size_t>(targets->rows())};
  }

  /// The median of a sample of the target less its offsets, if most of that lies close to it and the loss is the same
  /// after that shift. Else zero.
  [[nodiscard]] double robust_anchor(const TargetCoding& coding) const {
    const std::span<const double> y = target_of(coding);
    constexpr std::size_t most = 101;  // rows; a median of that many is within the bulk
    std::vector<double> sample(std::min(y.size(), most));
    for (std::size_t at = 0; at < sample.size(); ++at) {
      const std::size_t i = at * y.size() / sample.size();
      sample[at] = y[i] - (coding.offset_column >= 0 ? (*targets)(static_cast<Index>(i), coding.offset_column) : 0.0);
    }
    std::sort(sample.begin(), sample.end());
    const double median = sample[sample.size() / 2];
    const double width = sample[3 * sample.size() / 4] - sample[sample.size() / 4];
    if (loss->properties().link != Link::none || !rows->has_intercept() ||
        !(std::abs(median) > far_from_zero * width) || (rows->is_pooled() && width == 0))
      return 0;
    const Vector ones = Vector::Ones(std::ssize(sample));
    const Vector shifted = as_vector(sample).array() - median;
    const double step = std::max(width, 1e-6 * std::abs(median));
    for (const double score : {median - step, median + step}) {
      Matrix before = Matrix::Constant(ones.size(), 1, score);
      Matrix after = Matrix::Constant(ones.size(), 1, score - median);
      const double value = loss->differentiate({0, sample.data(), ones.data()}, before);
      const double change = loss->differentiate({0, shifted.data(), ones.data()}, after) - value;
      if (!(std::abs(change) <= 1e-12 * value && (after - before).norm() <= 1e-12 * before.norm())) return 0;
    }
    return median;
  }

  void check_penalty_is_finite() const {
    if (!std::isfinite(penalty.l2[0])) reject("lambda divided by the total weight overflows");
  }
  [[nodiscard]] RowLoss row_loss(const TargetCoding& coding) const {
    return {*loss, rows_of_targets(*rows).weights(), *targets, coding, scores};
  }
};

/// What one method is given: a view of one part of a problem. Only least squares takes several, with a loss each.
struct Subproblem {
  StandardizedMatrix& rows;
  std::span<const RowLoss> losses;
  const PenaltyWeights& penalty;  ///< on the coefficients that fit the user's target, not the coded one
  Index repeats = 1;              ///< see `Shape`

  [[nodiscard]] const RowLoss& loss() const { return losses.front(); }
  /// Only for rows in memory.
  [[nodiscard]] Design& design() const { return static_cast<Design&>(rows); }
  /// The factor on the target of the widest part. Methods measure the objective in that part's units.
  [[nodiscard]] double target_unit() const {
    double least = infinity;
    for (const RowLoss& one : losses) least = std::min(least, one.coding().unit);
    return least;
  }
};

/// What a method starts from, improves, and may hand on to the next.
struct Estimate {
  Matrix parameters;  ///< for the user's features and the coded target, with the intercepts last; empty at a cold start
  Vector duals{};     ///< from the methods that have them: the derivative of each row's loss, chosen within any kink
  double gap = 1;     ///< the relative duality gap of that pair
  double lower_bound = -infinity;  ///< on the minimum, if the method that hands over has proved one
};

}  // namespace ridgeline::detail
