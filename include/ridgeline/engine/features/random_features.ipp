#pragma once

#include <ridgeline/engine/kernels/pairs.hpp>
#include <ridgeline/engine/kernels/typical_lengths.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/features/random_features.hpp>

namespace ridgeline {

RIDGELINE_INLINE ProjectionMap::ProjectionMap(Activation activation, const Eigen::MatrixXd& directions,
                                              Eigen::VectorXd offsets, double amplitude)
    : activation_(activation),
      directions_(detail::points_in_columns(directions)),
      offsets_(std::move(offsets)),
      amplitude_(amplitude) {
  using namespace detail;
  if (directions.size() == 0 || offsets_.size() != outputs())
    reject("there are ", offsets_.size(), " offsets for ", outputs(), " directions");
  check_finite("directions", directions);
  check_finite("offsets", offsets_);
  check_finite("amplitude", amplitude);
}

RIDGELINE_INLINE Eigen::MatrixXd ProjectionMap::directions() const {
  return outputs() > 0 ? directions_.points().columns({0, outputs()}) : detail::Matrix();
}

RIDGELINE_INLINE detail::Matrix ProjectionMap::transform_block(const detail::Points& points, detail::Range some) const {
  using namespace detail;
  Matrix Z = inner_products({points, some, directions_.points(), {0, outputs()}});
  for (Index k = 0; k < outputs(); ++k) Z.col(k).array() += offsets_[k];
  return activation_ == Activation::cosine ? Matrix(amplitude_ * Z.array().cos())
                                           : Matrix(amplitude_ * Z.cwiseMax(0.0));
}

RIDGELINE_INLINE void ProjectionMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                               double /*input_epsilon*/) const {
  for (Eigen::Index k = 0; k < out.size(); ++k) {
    const double z = directions_.points()[k].dot(x.data()) + offsets_[k];
    out[k] = amplitude_ * (activation_ == Activation::cosine ? std::cos(z) : std::max(z, 0.0));
  }
}

}  // namespace ridgeline

namespace ridgeline::detail {

RIDGELINE_INLINE ProjectionMap draw_projections(Index inputs, Activation activation, int count,
                                                const LengthScale& length_scale, double variance, double offset_scale,
                                                std::uint64_t seed) {
  check_at_least("count", count, 1);
  check_positive("variance", variance);
  check_memory("the matrix of directions", inputs, count, 2);
  const Vector factors = inverse_lengths(length_scale, inputs);
  Random random(seed);
  Matrix directions(inputs, count);
  Vector offsets(count);
  for (Index k = 0; k < count; ++k) {
    directions.col(k) = factors.cwiseProduct(random.normal(inputs, 1));
    offsets[k] = offset_scale * (activation == Activation::cosine ? random.uniform() : random.normal());
  }
  return {activation, directions, std::move(offsets), std::sqrt(2 * variance / count)};
}

RIDGELINE_INLINE ProjectionMap draw_projections(const Observations& rows, Activation activation, int count,
                                                double variance, double offset_scale, std::uint64_t seed) {
  const Points& points = rows.samples.points();
  const ProjectionMap map = draw_projections(points.features(), activation, count,
                                             typical_lengths(rows.samples, rows.weights), variance, offset_scale, seed);
  const double total = rows.weights.sum();
  Vector mean = Vector::Zero(points.features());
  for (Index i = 0; i < points.size(); ++i) points[i].add_to(rows.weights[i] / total, mean.data());
  const Matrix directions = map.directions();
  return {activation, directions, map.offsets() - directions.transpose() * mean, map.amplitude()};
}

}  // namespace ridgeline::detail
