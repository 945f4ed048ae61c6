#pragma once

#include <ridgeline/engine/linalg/moments.hpp>
#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/views/make_design.hpp>

namespace ridgeline {

/// x becomes (x - center) / scale, feature by feature.
class ScalingMap {
 public:
  ScalingMap() = default;

  ScalingMap(Eigen::VectorXd center, Eigen::VectorXd scale) : center_(std::move(center)), scale_(std::move(scale)) {
    detail::check_scaling(center_, "scale", scale_);
  }

  [[nodiscard]] Eigen::VectorXd center() const { return center_; }
  [[nodiscard]] Eigen::VectorXd scale() const { return scale_; }
  [[nodiscard]] Eigen::Index inputs() const { return scale_.size(); }
  [[nodiscard]] Eigen::Index outputs() const { return inputs(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const { return detail::input_names(of_inputs, inputs()); }

  /// A sparse X stays sparse, so a map that centres rejects it.
  template <DesignMatrix Data>
  [[nodiscard]] detail::SameKind<Data> transform(const Data& X) const {
    using namespace detail;
    using Scalar = ScalarOf<Data>;
    check_features(X.cols(), inputs());
    if constexpr (Sparse<Data>) {
      Compressed rows = rows_of(X);
      if (center_.lpNorm<Eigen::Infinity>() > 0)
        reject("centring would fill a sparse X: fit the Standardizer on a sparse X, or with center = false");
      for (Index e = 0; e < rows.entries(); ++e) rows.value[e] /= scale_[rows.index[e]];
      return to_sparse<Scalar>(rows);
    } else {
      check_output_memory<Scalar>(X.rows(), X.cols());
      Eigen::MatrixX<Scalar> Z = readable(X);
      parallel_blocks(Z.cols(), 1, Z.rows(), [&](Range some) {
        const Index j = some.first;
        for (Index i = 0; i < Z.rows(); ++i) {
          if (!std::isfinite(Z(i, j))) reject_entry("X", i, j, Z(i, j));
          Z(i, j) = checked_feature<Scalar>(centred_and_scaled<Scalar>(Z(i, j), center_[j], scale_[j]), i, j);
        }
      });
      return Z;
    }
  }

  /// A `MixedMatrix` stays one: its numbers are centred and scaled, and its indicators get `values` that scale them.
  [[nodiscard]] MixedMatrix transform(const MixedMatrix& X) const {
    using namespace detail;
    check_features(X.cols(), inputs());
    Eigen::MatrixXd numbers = X.numbers();
    if (!center_.tail(X.cols() - numbers.cols()).isZero(0))
      reject("centring would fill the indicators of X: fit the Standardizer on a MixedMatrix, or with center = false");
    for (Index j = 0; j < numbers.cols(); ++j) {
      for (Index i = 0; i < X.rows(); ++i)
        numbers(i, j) = checked_feature<double>(centred_and_scaled<double>(numbers(i, j), center_[j], scale_[j]), i, j);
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

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    for (Eigen::Index j = 0; j < x.size(); ++j)
      out[j] = detail::centred_and_scaled<Scalar>(x[j], center_[j], scale_[j]);
  }

  Eigen::VectorXd center_;
  Eigen::VectorXd scale_;
};

namespace detail {

/// Only the first `centred` features are centred.
inline ScalingMap scaling_of(const Matrix& moments, Index features, Index centred) {
  Vector center(features);
  Vector scale(features);
  for (Index j = 0; j < features; ++j) {
    const Moments own = Moments::read(moments, j);
    center[j] = j < centred ? own.mean.hi : 0.0;
    scale[j] = own.deviation > 0 ? own.deviation : 1.0;
  }
  return {std::move(center), std::move(scale)};
}

}  // namespace detail

/// Gives each feature a weighted mean of 0 and standard deviation of 1. A constant one keeps its scale.
///
///     auto scaling = ridgeline::Standardizer{}.fit(X);
///     Eigen::MatrixXd Z = scaling.transform(X_new);
struct Standardizer {
  [[no_unique_address]] detail::ByName by_name{};
  /// A sparse X is only scaled, and so are the indicators of a `MixedMatrix`.
  bool center = true;

  template <DesignMatrix Data>
  [[nodiscard]] ScalingMap fit(const Data& X, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    check_no_start_or_offset(options, "a feature map");
    Index dense = Dense<Data> ? X.cols() : 0;
    if constexpr (Mixed<Data>) dense = X.numbers().cols();
    return scaling_of(make_design(X, options.weights, true)->moments(), X.cols(), center ? dense : 0);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(*this, rows, options);
  }
};

}  // namespace ridgeline
