#pragma once

#include <ridgeline/engine/index_set.hpp>
#include <ridgeline/engine/linalg/rounding.hpp>
#include <ridgeline/selection/metrics.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Vector metric_weights(Index rows, Index predicted, const Vector& weights) {
  if (rows == 0) reject(at_setting("y"), " is empty");
  if (predicted != rows) reject(at_setting("y"), " has ", rows, " rows but there are ", predicted, " predictions");
  const Vector checked = checked_weights(weights, rows);
  return 1 / checked.sum() * checked;
}

RIDGELINE_INLINE void Residuals::subtract_from_truth() {
  if (errors_.cols() != truth_.cols())
    reject(at_setting("y"), " has ", truth_.cols(), " columns but predicted has ", errors_.cols());
  errors_ = truth_ - errors_;
}

/// The mean of `values` over its columns, and over its rows with these `shares`.
inline double mean_by_shares(const Matrix& values, const Vector& shares) {
  double sum = 0;
  for (Index k = 0; k < values.cols(); ++k) sum += values.col(k).dot(shares);
  return sum / static_cast<double>(values.cols());
}

RIDGELINE_INLINE double Residuals::mean_square() const { return mean_by_shares(errors_.cwiseAbs2(), shares_); }

RIDGELINE_INLINE double Residuals::mean_size(double above, double below) const {
  Matrix sizes = errors_;
  for (double& e : flat(sizes)) e *= e < 0 ? -below : above;
  return mean_by_shares(sizes, shares_);
}

RIDGELINE_INLINE Score Residuals::r_squared() const {
  const Index heaviest = place_of_largest(shares_);
  double unexplained = 0;
  for (Index k = 0; k < truth_.cols(); ++k) {
    Vector centred = truth_.col(k);
    const Vector counted = gather(centred, positive_entries(shares_));
    if (is_constant({counted.data(), counted.data() + counted.size()}, input_epsilon_))
      return Score::undefined("y is constant");
    centred.array() -= truth_(heaviest, k);  // keeps the digits of a y that is far from zero
    centred.array() -= centred.dot(shares_);
    const double variance = shares_.cwiseProduct(centred).dot(centred);
    if (variance == 0) return Score::undefined("y is constant");
    const Vector errors = errors_.col(k);
    unexplained += shares_.cwiseProduct(errors).dot(errors) / variance;
  }
  return 1 - unexplained / static_cast<double>(truth_.cols());
}

RIDGELINE_INLINE Score ClassTally::precision() const {
  return predicted > 0 ? Score(right / predicted) : Score::undefined("no row is predicted as class " + name);
}

RIDGELINE_INLINE Score ClassTally::recall() const {
  return actual > 0 ? Score(right / actual) : Score::undefined("no row is of class " + name);
}

RIDGELINE_INLINE Score ClassTally::f1() const {
  return actual > 0 ? Score(2 * right / (actual + predicted)) : recall();
}

RIDGELINE_INLINE Matrix confusion_counts(const Vector& codes, const Vector& predicted, Index classes,
                                         const Vector& weights) {
  check_memory("the confusion matrix", classes, classes);
  Matrix counts = Matrix::Zero(classes, classes);
  for (Index i = 0; i < codes.size(); ++i)
    counts(static_cast<Index>(codes[i]), static_cast<Index>(predicted[i])) += weights.size() > 0 ? weights[i] : 1.0;
  return counts;
}

RIDGELINE_INLINE double log_loss_of(const Vector& codes, const Matrix& probabilities, const Vector& shares) {
  for (Index at = 0; at < probabilities.size(); ++at) check_fraction("a probability", probabilities(at));
  double sum = 0;
  for (const Index i : positive_entries(shares))
    sum -= shares[i] * std::log(probabilities(i, static_cast<Index>(codes[i])));
  return sum;
}

RIDGELINE_INLINE Score area_under_roc(const Vector& codes, Index positive, const std::string& name,
                                      const Vector& scores, const Vector& shares) {
  Indices order = identity_order(scores.size());
  std::sort(order.begin(), order.end(), [&](Index a, Index b) { return scores[a] < scores[b]; });
  double area = 0;
  std::array<double, 2> below{};  // the weight of negatives and of positives
  for (auto at = order.begin(); at != order.end();) {
    std::array<double, 2> tied{};
    for (const double level = scores[*at]; at != order.end() && scores[*at] == level; ++at)
      tied[static_cast<Index>(codes[*at]) == positive ? 1 : 0] += shares[*at];
    area += tied[1] * (below[0] + tied[0] / 2);
    below = {below[0] + tied[0], below[1] + tied[1]};
  }
  if (below[0] == 0 || below[1] == 0)
    return Score::undefined((below[1] == 0 ? "no row is of class " : "every row is of class ") + name);
  return std::min(area / below[0] / below[1], 1.0);
}

}  // namespace ridgeline::detail
