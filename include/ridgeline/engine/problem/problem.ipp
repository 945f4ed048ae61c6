#pragma once

#include <ridgeline/engine/problem.hpp>
#include <ridgeline/engine/problem/joint_loss.hpp>
#include <ridgeline/engine/problem/pool.hpp>
#include <ridgeline/engine/problem/row_loss.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Design& Problem::design() const { return static_cast<Design&>(*rows); }

RIDGELINE_INLINE Index Problem::features() const { return rows->features(); }

RIDGELINE_INLINE Problem Problem::part(Index k) const {
  Problem one = *this;
  one.parts = {parts[k]};
  return one;
}

RIDGELINE_INLINE Problem Problem::with_penalty_times(double factor) const {
  Problem scaled = *this;
  scaled.penalty = penalty.times(factor);
  scaled.check_penalty_is_finite();
  if (!scaled.penalty.couples_outputs()) scaled.split_parts();
  return scaled;
}

RIDGELINE_INLINE Problem Problem::with_own_rows() const {
  Problem own = *this;
  own.rows = design().clone();
  return own;
}

RIDGELINE_INLINE void Problem::join_parts() {
  if (rows->is_pooled()) reject("a penalty that ties several outputs together needs the rows in memory");
  joined = std::exchange(parts, {TargetCoding{}});
  scores = std::ssize(joined);
  joint_loss = std::make_shared<const JointLoss>(loss, rows->rows());
}

RIDGELINE_INLINE void Problem::split_parts() {
  if (joined.empty()) return;
  parts = std::exchange(joined, {});
  scores = 1;
}

RIDGELINE_INLINE void Problem::divide_penalty_by_weight(double factor) {
  penalty.l2 /= rows->total_weight();
  check_penalty_is_finite();
  objective_factor = factor * rows->total_weight();
}

RIDGELINE_INLINE RowLoss Problem::row_loss(Index k) const {
  return joined.empty() ? row_loss(parts[k]) : RowLoss(*joint_loss, design().weights(), *targets, joined);
}

RIDGELINE_INLINE RowLoss Problem::standardized_loss(Index k) const {
  TargetCoding coding = parts[k];
  if (loss->properties().task != Task::regression || coupled) return row_loss(k);
  if (!joined.empty()) {
    std::vector<TargetCoding> shifted = joined;
    for (TargetCoding& own : shifted) own.shift = robust_shift(own);
    return {*joint_loss, design().weights(), *targets, std::move(shifted)};
  }
  const std::span<const double> y = target_of(coding);
  if (!loss->properties().is_quadratic || (penalty.custom != nullptr && penalty.groups() == nullptr)) {
    coding.shift = robust_shift(coding);
    return row_loss(coding);
  }
  const double reference = rows->has_intercept() ? y[0] : 0.0;
  const auto [least, most] = std::minmax_element(y.begin(), y.end());
  const double half_range = std::max(*most / 2 - reference / 2, reference / 2 - *least / 2);  // cannot overflow
  coding.unit = reciprocal_power_of_two(half_range);
  if (std::abs(reference) > far_from_zero * half_range) coding.shift = reference;
  return row_loss(coding);
}

RIDGELINE_INLINE Matrix Problem::scores_at(const Matrix& W) const { return design().times(design().from_user(W)); }

RIDGELINE_INLINE std::span<const double> Problem::target_of(const TargetCoding& coding) const {
  return {&(*targets)(0, coding.column), static_cast<std::size_t>(targets->rows())};
}

RIDGELINE_INLINE double Problem::robust_shift(const TargetCoding& coding) const {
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
  if (loss->properties().link != Link::none || !rows->has_intercept() || !(std::abs(median) > far_from_zero * width) ||
      (rows->is_pooled() && width == 0))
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

RIDGELINE_INLINE void Problem::check_penalty_is_finite() const {
  if (!std::isfinite(penalty.l2[0])) reject(at_setting("lambda"), " divided by the total weight overflows");
}

RIDGELINE_INLINE RowLoss Problem::row_loss(const TargetCoding& coding) const {
  return {*loss, rows_of_targets(*rows).weights(), *targets, coding, scores, coupled};
}

}  // namespace ridgeline::detail
