#pragma once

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
      return to_sparse<Scalar>(scale_sparse(rows_of(X)));
    } else {
      check_output_memory<Scalar>(X.rows(), X.cols());
      Eigen::MatrixX<Scalar> Z = readable(X);
      scale_dense(Z);
      return Z;
    }
  }

  /// A `MixedMatrix` stays one: its numbers are centred and scaled, and its indicators get `values` that scale them.
  [[nodiscard]] MixedMatrix transform(const MixedMatrix& X) const;

 private:
  friend detail::OneRowAccess;

  [[nodiscard]] detail::Compressed scale_sparse(detail::Compressed rows) const;

  void scale_dense(Eigen::MatrixXd& Z) const;
  void scale_dense(Eigen::MatrixXf& Z) const;

  void write_one(detail::ConstVectorMap x, detail::VectorMap out, double input_epsilon) const;

  Eigen::VectorXd center_;
  Eigen::VectorXd scale_;
};

namespace detail {

/// Only the first `centred` features are centred.
ScalingMap scaling_of(const Matrix& moments, Index features, Index centred);

ScalingMap scaling_of(const Design& design, Index centred);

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
    return scaling_of(*make_design(X, options.weights, true), center ? dense : 0);
  }

  /// The same for rows that are not all in memory.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(*this, rows, options);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/standardizer.ipp>
#endif
