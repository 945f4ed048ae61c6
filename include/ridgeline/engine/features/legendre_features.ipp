#pragma once

#include <ridgeline/engine/features/centring.hpp>
#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/features/legendre_features.hpp>

namespace ridgeline::detail {

/// Calls `f(k - 1, P_k(t))` for each degree k, by Bonnet's recurrence. `before` comes in as P_0.
template <class Values>
void for_legendre_degrees(int degree, const Values& t, Values before, const auto& f) {
  Values current = t;
  for (int k = 1; k <= degree; ++k) {
    f(k - 1, current);
    before = ((2.0 * k + 1) * t * current - k * before) / (k + 1.0);
    std::swap(before, current);
  }
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE LegendreMap::LegendreMap(Eigen::VectorXd center, Eigen::VectorXd radius, int degree)
    : center_(std::move(center)), radius_(std::move(radius)), degree_(degree) {
  detail::check_at_least("degree", degree, 1);
  detail::check_scaling(center_, "radius", radius_);
}

RIDGELINE_INLINE Names LegendreMap::names(const Names& of_inputs) const {
  Names result;
  for (const std::string& name : detail::input_names(of_inputs, inputs())) {
    for (int k = 1; k <= degree_; ++k) result.push_back(detail::concat("P", k, "(", name, ")"));
  }
  return result;
}

RIDGELINE_INLINE detail::Matrix LegendreMap::transform_block(const detail::Points& points, detail::Range some,
                                                             double input_epsilon) const {
  using namespace detail;
  const Matrix block = points.columns(some);
  Matrix Z(some.size, outputs());
  Eigen::ArrayXd t(some.size);
  for (Index j = 0; j < inputs(); ++j) {
    for (Index i = 0; i < some.size; ++i) t[i] = centred_and_scaled(block(j, i), center_[j], radius_[j], input_epsilon);
    for_legendre_degrees(degree_, t, Eigen::ArrayXd(Eigen::ArrayXd::Ones(some.size)),
                         [&](int k, const Eigen::ArrayXd& values) { Z.col(j * degree_ + k) = values; });
  }
  return Z;
}

RIDGELINE_INLINE void LegendreMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                             double input_epsilon) const {
  for (Eigen::Index j = 0; j < x.size(); ++j) {
    detail::for_legendre_degrees(degree_, detail::centred_and_scaled(x[j], center_[j], radius_[j], input_epsilon), 1.0,
                                 [&](int k, double value) { out[j * degree_ + k] = value; });
  }
}

RIDGELINE_INLINE LegendreMap LegendreFeatures::fit_rows(const detail::Observations& rows) const {
  using namespace detail;
  const Matrix values = by_feature(rows.samples);
  Vector center(values.cols());
  Vector radius(values.cols());
  for (Index j = 0; j < values.cols(); ++j) {
    const auto [low, high] = std::minmax_element(&values(0, j), &values(0, j) + values.rows());
    center[j] = *low / 2 + *high / 2;
    radius[j] = *high > *low ? *high / 2 - *low / 2 : 1.0;
  }
  return {std::move(center), std::move(radius), degree};
}

}  // namespace ridgeline
