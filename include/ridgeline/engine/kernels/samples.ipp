#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/samples.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Samples::Samples(const DenseView& X, double input_epsilon) : Samples(Points(X, input_epsilon)) {}

RIDGELINE_INLINE Samples::Samples(Compressed rows, double input_epsilon)
    : Samples(Points(std::move(rows), input_epsilon)) {}

RIDGELINE_INLINE Samples::Samples(Points points) : points_(std::make_shared<Points>(std::move(points))) {}

RIDGELINE_INLINE Index Samples::size() const { return are_rows() ? points_->size() : std::ssize(items_); }

RIDGELINE_INLINE Index Samples::features() const { return are_rows() ? points_->features() : 1; }

RIDGELINE_INLINE Vector Samples::vector(Index i) const { return points_->vector(i); }

RIDGELINE_INLINE Matrix Samples::matrix() const { return points_->columns({0, size()}).transpose(); }

RIDGELINE_INLINE Samples Samples::select(const Indices& wanted) const {
  if (std::ssize(wanted) == size() && std::is_sorted(wanted.begin(), wanted.end())) return *this;
  Samples some = are_rows() ? Samples(Points::no_rows(features(), points_->is_dense())) : Samples();
  for (const Index i : wanted) are_rows() ? some.points_->push_back(points()[i]) : some.items_.push_back(items_[i]);
  return some;
}

RIDGELINE_INLINE void Samples::append(const Samples& more) {
  items_.insert(items_.end(), more.items_.begin(), more.items_.end());
  for (Index i = 0; are_rows() && i < more.size(); ++i) own_points().push_back(more.points()[i]);
}

RIDGELINE_INLINE void Samples::flatten_constants(const Indices& rows) {
  if (are_rows()) own_points().flatten_constants(rows);
}

RIDGELINE_INLINE Points& Samples::own_points() {
  if (points_.use_count() > 1) points_ = std::make_shared<Points>(*points_);
  return *points_;
}

RIDGELINE_INLINE Observations Observations::select(const Indices& wanted) const {
  Indices kept;
  for (const Index i : wanted) kept.push_back(rows[i]);
  return {samples.select(wanted), gather_rows(targets, wanted), gather(weights, wanted), std::move(kept)};
}

RIDGELINE_INLINE void Observations::append(const Observations& more) {
  samples.append(more.samples);
  targets = (Vector(size() + more.size()) << targets, more.targets).finished();
  weights = (Vector(size() + more.size()) << weights, more.weights).finished();
  rows.insert(rows.end(), more.rows.begin(), more.rows.end());
}

RIDGELINE_INLINE Observations observations_of(Samples samples, Matrix targets, const Vector& weights) {
  const Index n = samples.size();
  Observations all{std::move(samples), std::move(targets), checked_weights(weights, n), identity_order(n)};
  const Indices kept = positive_entries(all.weights);
  all.samples.flatten_constants(kept);
  return all.select(kept);
}

}  // namespace ridgeline::detail
