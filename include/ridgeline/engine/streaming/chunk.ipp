#pragma once

#include <ridgeline/engine/chunk.hpp>
#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/linalg/merge.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Widths Widths::joined(const Widths& other) const {
  if (features < 0 || other.features < 0) return features < 0 ? other : *this;
  input.check_same(other.input);
  if (other.features != features) reject("X has ", other.features, " columns but the earlier rows have ", features);
  if (other.outputs != outputs) reject("y has ", other.outputs, " columns but the earlier rows have ", outputs);
  return *this;
}

RIDGELINE_INLINE Chunk::Chunk(std::shared_ptr<Design> rows, Matrix Y, std::uint64_t digest)
    : features(rows->features()),
      outputs(Y.cols()),
      design(std::move(rows)),
      targets(std::move(Y)),
      known_digest(digest) {}

RIDGELINE_INLINE std::shared_ptr<Design> Chunk::target_design() const {
  return make_design(targets, design->weights(), true);
}

RIDGELINE_INLINE Matrix Chunk::moments(const Design& of_targets) const {
  Matrix all = design->moments();
  Matrix last = of_targets.moments();
  by_columns(all, last);
  for (Index j = features; j < all.cols(); ++j) all(0, j) = design->total_weight();
  return all;
}

RIDGELINE_INLINE std::uint64_t Chunk::digest() const {
  if (known_digest) return *known_digest;
  return Digest()
      .add(design->mean())
      .add(design->spread())
      .add(design->weights())
      .add(design->total_weight())
      .add(targets)
      .value();
}

RIDGELINE_INLINE Vector Chunk::usable(const Vector& weights, Index rows) {
  return weights.size() == rows && weights.lpNorm<1>() == 0 ? Vector() : weights;
}

RIDGELINE_INLINE void Chunk::keep(std::shared_ptr<Design> rows, const Matrix& Y, const Vector& weights) {
  if (weights.size() > 0 && weights.lpNorm<1>() == 0) return;
  targets = gather_rows(Y, rows->kept_rows());
  design = std::move(rows);
}

RIDGELINE_INLINE void reject_changed_rows() {
  reject("the rows changed between two passes: a source must give the same chunks each time");
}

}  // namespace ridgeline::detail
