#pragma once

#include <ridgeline/engine/design/design.hpp>
#include <ridgeline/engine/features/centring.hpp>
#include <ridgeline/engine/linalg/moments.hpp>
#include <ridgeline/features/standardizer.hpp>

namespace ridgeline::detail {

template <class Scalar>
void scale_in_place(Eigen::MatrixX<Scalar>& Z, const Vector& center, const Vector& scale) {
  constexpr double input_epsilon = std::numeric_limits<Scalar>::epsilon();
  parallel_blocks(Z.cols(), 1, Z.rows(), [&](Range some) {
    const Index j = some.first;
    for (Index i = 0; i < Z.rows(); ++i) {
      if (!std::isfinite(Z(i, j))) reject_entry("X", i, j, Z(i, j));
      Z(i, j) = checked_feature<Scalar>(centred_and_scaled(Z(i, j), center[j], scale[j], input_epsilon), i, j);
    }
  });
}

}  // namespace ridgeline::detail

namespace ridgeline {

RIDGELINE_INLINE MixedMatrix ScalingMap::transform(const MixedMatrix& X) const {
  using namespace detail;
  check_features(X.cols(), inputs());
  Eigen::MatrixXd numbers = X.numbers();
  if (!center_.tail(X.cols() - numbers.cols()).isZero(0))
    reject("centring would fill the indicators of X: fit the Standardizer on a MixedMatrix, or with center = false");
  for (Index j = 0; j < numbers.cols(); ++j) {
    for (Index i = 0; i < X.rows(); ++i)
      numbers(i, j) = checked_feature<double>(centred_and_scaled(numbers(i, j), center_[j], scale_[j], epsilon), i, j);
  }
  std::vector<Categorical> categoricals = X.categoricals();
  for (Index c = 0; c < std::ssize(categoricals); ++c) {
    Categorical& one = categoricals[c];
    if (one.values.size() == 0) one.values.setOnes(X.rows());
    for (Index i = 0; i < X.rows(); ++i)
      one.values[i] /= one.codes[i] >= 0 ? scale_[first_column(X, c) + one.codes[i]] : 1.0;
  }
  return derived_from(X, std::move(numbers), std::move(categoricals));
}

RIDGELINE_INLINE detail::Compressed ScalingMap::scale_sparse(detail::Compressed rows) const {
  if (center_.lpNorm<Eigen::Infinity>() > 0)
    detail::reject("centring would fill a sparse X: fit the Standardizer on a sparse X, or with center = false");
  for (Eigen::Index e = 0; e < rows.entries(); ++e) rows.value[e] /= scale_[rows.index[e]];
  return rows;
}

RIDGELINE_INLINE void ScalingMap::scale_dense(Eigen::MatrixXd& Z) const { detail::scale_in_place(Z, center_, scale_); }

RIDGELINE_INLINE void ScalingMap::scale_dense(Eigen::MatrixXf& Z) const { detail::scale_in_place(Z, center_, scale_); }

RIDGELINE_INLINE void ScalingMap::write_one(detail::ConstVectorMap x, detail::VectorMap out,
                                            double input_epsilon) const {
  for (Eigen::Index j = 0; j < x.size(); ++j)
    out[j] = detail::centred_and_scaled(x[j], center_[j], scale_[j], input_epsilon);
}

}  // namespace ridgeline

namespace ridgeline::detail {

RIDGELINE_INLINE ScalingMap scaling_of(const Matrix& moments, Index features, Index centred) {
  Vector center(features);
  Vector scale(features);
  for (Index j = 0; j < features; ++j) {
    const Moments own = Moments::read(moments, j);
    center[j] = j < centred ? own.mean.hi : 0.0;
    scale[j] = own.deviation > 0 ? own.deviation : 1.0;
  }
  return {std::move(center), std::move(scale)};
}

RIDGELINE_INLINE ScalingMap scaling_of(const Design& design, Index centred) {
  return scaling_of(design.moments(), design.features(), centred);
}

}  // namespace ridgeline::detail
