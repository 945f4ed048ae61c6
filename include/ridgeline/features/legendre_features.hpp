#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// P_1(t), ..., P_degree(t) for each feature in turn, where t = (x - center) / radius.
class LegendreMap {
 public:
  LegendreMap() = default;

  LegendreMap(Eigen::VectorXd center, Eigen::VectorXd radius, int degree);

  [[nodiscard]] Eigen::VectorXd center() const { return center_; }
  [[nodiscard]] Eigen::VectorXd radius() const { return radius_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] Eigen::Index inputs() const { return center_.size(); }
  [[nodiscard]] Eigen::Index outputs() const { return inputs() * degree_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const;

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    const auto block = [&](const detail::Points& points, detail::Range some) {
      return transform_block(points, some, std::numeric_limits<detail::ScalarOf<Data>>::epsilon());
    };
    return detail::transform_rows(X, inputs(), outputs(), block);
  }

 private:
  friend detail::OneRowAccess;

  [[nodiscard]] detail::Matrix transform_block(const detail::Points& points, detail::Range some,
                                               double input_epsilon) const;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  Eigen::VectorXd center_;
  Eigen::VectorXd radius_;
  int degree_ = 1;
};

/// Legendre polynomials of each feature, whose range in the training data is mapped to [-1, 1]. They span what its
/// powers do, and stay well conditioned at any degree.
struct LegendreFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int degree = 3;

  template <DesignMatrix Data>
  [[nodiscard]] LegendreMap fit(const Data& X, const FitOptions& options = {}) const {
    return fit_rows(detail::training_rows(X, options));
  }

 private:
  [[nodiscard]] LegendreMap fit_rows(const detail::Observations& rows) const;
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/legendre_features.ipp>
#endif
