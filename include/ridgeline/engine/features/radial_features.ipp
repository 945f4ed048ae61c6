#pragma once

#include <ridgeline/engine/kernels/pairs.hpp>
#include <ridgeline/engine/kernels/typical_lengths.hpp>
#include <ridgeline/features/radial_features.hpp>

namespace ridgeline::detail {

/// To squared distances in widths.
inline void apply_radial_basis(RadialBasis basis, VectorMap squares) {
  if (basis == RadialBasis::gaussian) {
    decay_in_place(squares);
  } else {
    squares.array() *= squares.array().max(std::numeric_limits<double>::min()).log() / 2;
  }
}

inline Matrix squares_from(const Points& points, Index i, const Vector& stretch) {
  return squared_distances({points, {i, 1}, points, {0, points.size()}}, stretch);
}

inline Points spread_out(const Points& points, int count, const Vector& stretch) {
  Points chosen = Points::no_rows(points.features(), true);
  Vector nearest = Vector::Constant(points.size(), infinity);
  for (Index next = 0; chosen.size() < count && nearest[next] > 0;) {
    chosen.push_back(points[next]);
    nearest = nearest.cwiseMin(Vector(flat(squares_from(points, next, stretch))));
    next = place_of_largest(nearest);
  }
  return chosen;
}

inline double mean_spacing(const Points& points, const Vector& stretch) {
  double sum = 0;
  for (Index i = 0; i < points.size(); ++i) {
    Matrix squares = squares_from(points, i, stretch);
    std::replace(squares.data(), squares.data() + squares.size(), 0.0, infinity);
    sum += std::sqrt(*std::min_element(squares.data(), squares.data() + squares.size()));
  }
  return sum < infinity ? sum / static_cast<double>(points.size()) : 1.0;
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE RadialMap::RadialMap(RadialBasis basis, const Eigen::MatrixXd& centers, Eigen::VectorXd widths,
                                      Eigen::VectorXd stretch)
    : basis_(basis), widths_(std::move(widths)), stretch_(std::move(stretch)) {
  using namespace detail;
  if (centers.size() == 0) reject("there are no centers");
  if (widths_.size() != centers.rows())
    reject("there are ", widths_.size(), " widths for ", centers.rows(), " centers");
  check_finite("centers", centers);
  for (Index k = 0; k < widths_.size(); ++k) check_positive("a width", widths_[k]);
  if (stretch_.size() == 0) stretch_.setOnes(centers.cols());
  if (stretch_.size() != centers.cols())
    reject("stretch has ", stretch_.size(), " entries for ", centers.cols(), " columns");
  for (const double factor : stretch_) check_positive("stretch", factor);
  centers_ = Samples(points_in_columns(centers.transpose()));
}

RIDGELINE_INLINE detail::Matrix RadialMap::transform_block(const detail::Points& points, detail::Range some) const {
  using namespace detail;
  Matrix Z = squared_distances({points, some, centers_.points(), {0, outputs()}}, Vector(stretch_ / widths_[0]));
  for (Index k = 0; k < outputs(); ++k) Z.col(k) *= (widths_[0] / widths_[k]) * (widths_[0] / widths_[k]);
  apply_radial_basis(basis_, flat(Z));
  return Z;
}

RIDGELINE_INLINE void RadialMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                           double /*input_epsilon*/) const {
  for (Eigen::Index k = 0; k < out.size(); ++k) {
    out[k] = detail::squared_distance({x.data(), nullptr, x.size()}, centers_.points()[k],
                                      [&, width = widths_[k]](Eigen::Index j) { return stretch_[j] / width; });
  }
  detail::apply_radial_basis(basis_, out);
}

RIDGELINE_INLINE RadialMap RadialFeatures::fit_rows(const detail::Observations& data) const {
  using namespace detail;
  const Samples& rows = data.samples;
  check_at_least("count", count, 1);
  if (centers.size() > 0 && count != RadialFeatures{}.count && count != centers.rows())
    reject(at_setting("count"), " is ", count, " but there are ", centers.rows(), " centers: give one or the other");
  if (centers.size() > 0 && centers.cols() != rows.features())
    reject(at_setting("centers"), " has ", centers.cols(), " columns but X has ", rows.features());
  check_finite("centers", centers);
  Vector stretch = Vector::Ones(rows.features());
  if (widths.empty()) stretch = inverse_lengths(typical_lengths(rows, data.weights), rows.features());
  stretch /= stretch.minCoeff();
  const Points chosen =
      centers.size() > 0 ? points_in_columns(centers.transpose()) : spread_out(rows.points(), count, stretch);
  Vector sizes = as_vector(widths);
  if (widths.size() <= 1)
    sizes = Vector::Constant(chosen.size(), widths.empty() ? 1.5 * mean_spacing(chosen, stretch) : widths[0]);
  return {basis, chosen.columns({0, chosen.size()}).transpose(), std::move(sizes), std::move(stretch)};
}

}  // namespace ridgeline
