#pragma once

#include <ridgeline/engine/class_sums.hpp>
#include <ridgeline/engine/learner.hpp>
#include <ridgeline/engine/target_coding.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Learner::Learner(LearnerSettings settings, OnlineOptions options)
    : settings_(std::move(settings)),
      options_(std::move(options)),
      totals_(Vector::Zero(std::ssize(settings_.class_names))) {
  if (totals_.size() > 0) columns_ = settings_.is_multiclass ? totals_.size() : binary_problems(totals_.size());
}

RIDGELINE_INLINE void Learner::update(const OnlineInput& X, const Vector& targets, const UpdateOptions& options) {
  check_not_empty(X.count, X.features);
  if (state_) {
    check_features(X.features, features_);
    input_.check_same(X.form);
  }
  check_offset(options.offset, X.count);
  Vector weights = checked_weights(options.weights, X.count);
  Vector totals = totals_;
  if (totals.size() > 0) totals += class_totals(targets, weights, totals.size());
  apply_class_weights(weights, targets, totals);
  const OnlineBatch batch{X.rows, targets, weights, options.offset, X.epsilon};
  if (state_) {
    state_->update(batch);
  } else {
    // An estimator may have been set up for a batch fit, so such settings are no error.
    if (settings_.has_idle_settings && options_.warn)
      options_.warn(
          "an update is one pass over its rows, in order: epochs, sampling and stopping rules have no part in it");
    std::unique_ptr<OnlineState> fresh = new_state(X.features, X.rows.is_sparse(), X.form);
    fresh->update(batch);
    state_ = std::move(fresh);
    input_ = X.form;
    is_sparse_ = X.rows.is_sparse();
    features_ = X.features;
  }
  totals_ = std::move(totals);
  count_update(X.count);
}

RIDGELINE_INLINE void Learner::update_one(const Line& x, Index length, double target, const UpdateOptions& options,
                                          double input_epsilon) {
  check_features(length, features_);
  if ((options.offset.size() > 0) != input_.has_offset) input_.check_same({!input_.has_offset});
  OnlineRow row{x, target, 1, 0, input_epsilon};
  if (options.offset.size() > 0) {
    check_offset(options.offset, 1);
    row.offset = options.offset[0];
  }
  if (options.weights.size() > 0) {
    check_rows("weights", options.weights.size(), 1);
    check_positive("the weight", row.weight = options.weights[0]);
  }
  if (totals_.size() == 0) {
    check_finite("y", target);
    state_->update_one(row);
  } else {
    const auto k = static_cast<Index>(target);
    const double before = std::exchange(totals_[k], totals_[k] + row.weight);
    row.weight *= factor_of(settings_.class_weights, totals_, k);
    const double after = std::exchange(totals_[k], before);  // until the row is accepted
    state_->update_one(row);
    totals_[k] = after;
  }
  count_update(1);
}

RIDGELINE_INLINE Matrix Learner::scores(const Rows& rows, Index count, const Vector& offset) const {
  Matrix Z(count, columns_);
  Vector buffer;
  for (Index i = 0; i < count; ++i) {
    const Line x = rows.row(i, buffer);
    for (Index k = 0; k < columns_; ++k) Z(i, k) = score(x, k, offset.size() > 0 ? offset[i] : 0.0);
  }
  return Z;
}

RIDGELINE_INLINE const OnlineState& Learner::state() const {
  if (!state_) reject("the learner has seen no rows yet");
  return *state_;
}

RIDGELINE_INLINE Solution Learner::solution() const {
  Solution current = state().solution();
  current.report.iterations = static_cast<int>(std::min<Index>(updates_, std::numeric_limits<int>::max()));
  return current;
}

RIDGELINE_INLINE FitOptions Learner::hindsight_options(Index features, const InputForm& form, const Vector& targets,
                                                       const UpdateOptions& options) const {
  check_features(features, features_);
  check_all_seen(totals_);
  input_.check_same(form);
  FitOptions hindsight{
      .weights = checked_weights(options.weights, rows_), .offset = options.offset, .warn = options_.warn};
  apply_class_weights(hindsight.weights, targets, totals_);
  return hindsight;
}

RIDGELINE_INLINE std::unique_ptr<OnlineState> Learner::new_state(Index features, bool is_sparse,
                                                                 const InputForm& form) const {
  return settings_.make_state({features, totals_.size(), is_sparse, options_.constraint, options_.start, form});
}

RIDGELINE_INLINE void Learner::check_width(Index features) const {
  if (state_) {
    check_features(features, features_);
  } else {
    checked_start(options_.start, features, columns_);
  }
}

RIDGELINE_INLINE double Learner::start_score(const Line& x, Index column) const {
  const Start& start = options_.start;
  if (start.empty()) return 0;
  double sum = 0;
  x.for_each([&](Index j, double value) { sum += value * start.coef()(j, column); });
  return sum + start.intercept()[column];
}

/// Balanced weights follow the totals so far.
RIDGELINE_INLINE void Learner::apply_class_weights(Vector& weights, const Vector& codes, const Vector& totals) const {
  if (totals.size() == 0) return;
  const Vector factors = factors_of(settings_.class_weights, totals);
  for (Index k = 0; k < factors.size(); ++k) {
    if (factors[k] == 0) reject("class ", settings_.class_names[k], " has no weight");
  }
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] > 0) weights[i] *= factors[static_cast<Index>(codes[i])];
  }
}

RIDGELINE_INLINE void Learner::count_update(Index rows) {
  ++updates_;
  rows_ += rows;
  if (state_->has_diverged()) warn_if_unfinished(solution().report, options_.warn);
}

}  // namespace ridgeline::detail
