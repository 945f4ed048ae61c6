#pragma once

#include <ridgeline/engine/kernels/pairs.hpp>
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

inline Matrix squares_from(const Points& points, Index i) {
  return squared_distances({points, {i, 1}, points, {0, points.size()}}, Vector::Ones(points.features()));
}

inline Points spread_out(const Points& points, int count) {
  Points chosen = Points::no_rows(points.features(), true);
  Vector nearest = Vector::Constant(points.size(), infinity);
  for (Index next = 0; chosen.size() < count && nearest[next] > 0;) {
    chosen.push_back(points[next]);
    nearest = nearest.cwiseMin(Vector(flat(squares_from(points, next))));
    next = place_of_largest(nearest);
  }
  return chosen;
}

inline double mean_spacing(const Points& points) {
  double sum = 0;
  for (Index i = 0; i < points.size(); ++i) {
    Matrix squares = squares_from(points, i);
    std::replace(squares.data(), squares.data() + squares.size(), 0.0, infinity);
    sum += std::sqrt(*std::min_element(squares.data(), squares.data() + squares.size()));
  }
  return sum < infinity ? sum / static_cast<double>(points.size()) : 1.0;
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE RadialMap::RadialMap(RadialBasis basis, const Eigen::MatrixXd& centers, Eigen::VectorXd widths)
    : basis_(basis), widths_(std::move(widths)) {
  using namespace detail;
  if (centers.size() == 0) reject("there are no centers");
  if (widths_.size() != centers.rows())
    reject("there are ", widths_.size(), " widths for ", centers.rows(), " centers");
  check_finite("centers", centers);
  for (Index k = 0; k < widths_.size(); ++k) check_positive("a width", widths_[k]);
  centers_ = Samples(points_in_columns(centers.transpose()));
}

RIDGELINE_INLINE detail::Matrix RadialMap::transform_block(const detail::Points& points, detail::Range some) const {
  using namespace detail;
  Matrix Z =
      squared_distances({points, some, centers_.points(), {0, outputs()}}, Vector::Constant(inputs(), 1 / widths_[0]));
  for (Index k = 0; k < outputs(); ++k) Z.col(k) *= (widths_[0] / widths_[k]) * (widths_[0] / widths_[k]);
  apply_radial_basis(basis_, flat(Z));
  return Z;
}

RIDGELINE_INLINE void RadialMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                           double /*input_epsilon*/) const {
  for (Eigen::Index k = 0; k < out.size(); ++k) {
    out[k] = detail::squared_distance({x.data(), nullptr, x.size()}, centers_.points()[k],
                                      [factor = 1 / widths_[k]](Eigen::Index) { return factor; });
  }
  detail::apply_radial_basis(basis_, out);
}

RIDGELINE_INLINE RadialMap RadialFeatures::fit_rows(const detail::Samples& rows) const {
  using namespace detail;
  check_at_least("count", count, 1);
  if (centers.size() > 0 && count != RadialFeatures{}.count && count != centers.rows())
    reject(at_setting("count"), " is ", count, " but there are ", centers.rows(), " centers: give one or the other");
  if (centers.size() > 0 && centers.cols() != rows.features())
    reject(at_setting("centers"), " has ", centers.cols(), " columns but X has ", rows.features());
  check_finite("centers", centers);
  const Points chosen = centers.size() > 0 ? points_in_columns(centers.transpose()) : spread_out(rows.points(), count);
  Vector sizes = as_vector(widths);
  if (widths.size() <= 1)
    sizes = Vector::Constant(chosen.size(), widths.empty() ? 1.5 * mean_spacing(chosen) : widths[0]);
  return {basis, chosen.columns({0, chosen.size()}).transpose(), std::move(sizes)};
}

}  // namespace ridgeline
