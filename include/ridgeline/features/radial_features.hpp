#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The function of r that a radial feature is.
enum class RadialBasis {
  gaussian,    ///< exp(-r^2)
  thin_plate,  ///< r^2 log r
};

/// A feature for each centre, of r = |x - centre| / width.
class RadialMap {
 public:
  RadialMap() = default;

  /// `centers` has one in each row.
  RadialMap(RadialBasis basis, const Eigen::MatrixXd& centers, Eigen::VectorXd widths)
      : basis_(basis), widths_(std::move(widths)) {
    using namespace detail;
    if (centers.size() == 0) reject("there are no centers");
    if (widths_.size() != centers.rows())
      reject("there are ", widths_.size(), " widths for ", centers.rows(), " centers");
    check_finite("centers", centers);
    for (Index k = 0; k < widths_.size(); ++k) check_positive("a width", widths_[k]);
    centers_ = points_in_columns(centers.transpose());
  }

  [[nodiscard]] RadialBasis basis() const { return basis_; }
  [[nodiscard]] Eigen::MatrixXd centers() const { return centers_.columns({0, outputs()}).transpose(); }
  [[nodiscard]] Eigen::VectorXd widths() const { return widths_; }
  [[nodiscard]] Eigen::Index inputs() const { return centers_.features(); }
  [[nodiscard]] Eigen::Index outputs() const { return centers_.size(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names("radial", outputs(), of_inputs, inputs());
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    using namespace detail;
    return map_rows(X, inputs(), outputs(), [&](const Points& points, Range some) {
      Matrix Z =
          squared_distances({points, some, centers_, {0, outputs()}}, Vector::Constant(inputs(), 1 / widths_[0]));
      for (Index k = 0; k < outputs(); ++k) Z.col(k) *= (widths_[0] / widths_[k]) * (widths_[0] / widths_[k]);
      apply_basis(Z);
      return Z;
    });
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    for (Eigen::Index k = 0; k < out.size(); ++k) {
      out[k] = detail::squared_distance({x.data(), nullptr, x.size()}, centers_[k],
                                        [factor = 1 / widths_[k]](Eigen::Index) { return factor; });
    }
    apply_basis(out);
  }

  /// To squared distances in widths.
  template <class Values>
  void apply_basis(Values& squares) const {
    if (basis_ == RadialBasis::gaussian) {
      detail::decay_in_place(squares);
    } else {
      squares.array() *= squares.array().max(std::numeric_limits<double>::min()).log() / 2;
    }
  }

  RadialBasis basis_ = RadialBasis::gaussian;
  detail::Points centers_;
  Eigen::VectorXd widths_;
};

/// Radial basis functions.
struct RadialFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  RadialBasis basis = RadialBasis::gaussian;
  /// Without `centers`, this many training rows serve, or all distinct ones: the first, and then each the farthest from
  /// those so far.
  int count = 10;
  /// One in each row.
  Eigen::MatrixXd centers{};
  /// One for all centres, or one for each. By default, 1.5 times the mean distance from a centre to the nearest other.
  std::vector<double> widths{};

  template <DesignMatrix Data>
  [[nodiscard]] RadialMap fit(const Data& X, const FitOptions& options = {}) const {
    using namespace detail;
    const WeightedPoints data(X, options);
    check_at_least("count", count, 1);
    if (centers.size() > 0 && count != RadialFeatures{}.count && count != centers.rows())
      reject("count is ", count, " but there are ", centers.rows(), " centers: give one or the other");
    if (centers.size() > 0 && centers.cols() != X.cols())
      reject("centers has ", centers.cols(), " columns but X has ", X.cols());
    check_finite("centers", centers);
    const Points chosen = centers.size() > 0 ? points_in_columns(centers.transpose()) : spread_out(data.points);
    Vector sizes = as_vector(widths);
    if (widths.size() <= 1) sizes = Vector::Constant(chosen.size(), widths.empty() ? 1.5 * spacing(chosen) : widths[0]);
    return {basis, chosen.columns({0, chosen.size()}).transpose(), std::move(sizes)};
  }

 private:
  static detail::Matrix squares_from(const detail::Points& points, Eigen::Index i) {
    return detail::squared_distances({points, {i, 1}, points, {0, points.size()}},
                                     detail::Vector::Ones(points.features()));
  }

  [[nodiscard]] detail::Points spread_out(const detail::Points& points) const {
    using namespace detail;
    Points chosen = Points::no_rows(points.features(), true);
    Vector nearest = Vector::Constant(points.size(), infinity);
    for (Index next = 0; chosen.size() < count && nearest[next] > 0;) {
      chosen.push_back(points[next]);
      nearest = nearest.cwiseMin(Vector(flat(squares_from(points, next))));
      next = place_of_largest(nearest);
    }
    return chosen;
  }

  static double spacing(const detail::Points& points) {
    double sum = 0;
    for (Eigen::Index i = 0; i < points.size(); ++i) {
      detail::Matrix squares = squares_from(points, i);
      std::replace(squares.data(), squares.data() + squares.size(), 0.0, detail::infinity);
      sum += std::sqrt(*std::min_element(squares.data(), squares.data() + squares.size()));
    }
    return sum < detail::infinity ? sum / static_cast<double>(points.size()) : 1.0;
  }
};

}  // namespace ridgeline
