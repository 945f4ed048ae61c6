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

  /// `centers` has one in each row. A distance takes each feature times its entry of `stretch`, unless that is empty.
  RadialMap(RadialBasis basis, const Eigen::MatrixXd& centers, Eigen::VectorXd widths, Eigen::VectorXd stretch = {});

  [[nodiscard]] RadialBasis basis() const { return basis_; }
  [[nodiscard]] Eigen::MatrixXd centers() const { return outputs() > 0 ? centers_.matrix() : detail::Matrix(); }
  [[nodiscard]] Eigen::VectorXd widths() const { return widths_; }
  [[nodiscard]] Eigen::VectorXd stretch() const { return stretch_; }
  [[nodiscard]] Eigen::Index inputs() const { return outputs() > 0 ? centers_.features() : 0; }
  [[nodiscard]] Eigen::Index outputs() const { return widths_.size(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names("radial", outputs(), of_inputs, inputs());
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    const auto block = [&](const detail::Points& points, detail::Range some) { return transform_block(points, some); };
    return detail::transform_rows(X, inputs(), outputs(), block);
  }

 private:
  friend detail::OneRowAccess;

  [[nodiscard]] detail::Matrix transform_block(const detail::Points& points, detail::Range some) const;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  RadialBasis basis_ = RadialBasis::gaussian;
  detail::Samples centers_;
  Eigen::VectorXd widths_;
  Eigen::VectorXd stretch_;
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
  /// One for all centres, or one for each. By default, 1.5 times the mean distance from a centre to the nearest other,
  /// after every column is stretched to the spread of the widest.
  std::vector<double> widths{};

  template <DesignMatrix Data>
  [[nodiscard]] RadialMap fit(const Data& X, const FitOptions& options = {}) const {
    return fit_rows(detail::training_rows(X, options));
  }

 private:
  [[nodiscard]] RadialMap fit_rows(const detail::Observations& data) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/radial_features.ipp>
#endif
