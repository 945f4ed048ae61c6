#pragma once

#include <ridgeline/core/length_scale.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// The function that a `ProjectionMap` applies.
enum class Activation { cosine, relu };

/// Output k is  amplitude * activation(directions.col(k)'x + offsets[k]).
class ProjectionMap {
 public:
  ProjectionMap() = default;

  ProjectionMap(Activation activation, const Eigen::MatrixXd& directions, Eigen::VectorXd offsets, double amplitude);

  [[nodiscard]] Activation activation() const { return activation_; }
  [[nodiscard]] Eigen::MatrixXd directions() const;
  [[nodiscard]] Eigen::VectorXd offsets() const { return offsets_; }
  [[nodiscard]] double amplitude() const { return amplitude_; }
  [[nodiscard]] Eigen::Index inputs() const { return outputs() > 0 ? directions_.features() : 0; }
  [[nodiscard]] Eigen::Index outputs() const { return directions_.size(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names(activation_ == Activation::cosine ? "fourier" : "relu", outputs(), of_inputs,
                                  inputs());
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

  Activation activation_ = Activation::cosine;
  detail::Samples directions_;
  Eigen::VectorXd offsets_;
  double amplitude_ = 1;
};

namespace detail {

/// Normal directions, one in each column, over the lengths. A larger `count` only adds to them.
ProjectionMap draw_projections(Index inputs, Activation activation, int count, const LengthScale& length_scale,
                               double variance, double offset_scale, std::uint64_t seed);

/// The same with the typical lengths of these rows, and about their mean.
ProjectionMap draw_projections(const Observations& rows, Activation activation, int count, double variance,
                               double offset_scale, std::uint64_t seed);

}  // namespace detail

/// Random cosines whose inner products tend to `GaussianKernel{length_scale, variance}`, with an error of about
/// variance / sqrt(count) (Rahimi and Recht, 2007).
struct RandomFourierFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  /// Left out, each column gets one from its spread, and x is measured from the mean row.
  LengthScale length_scale{};
  double variance = 1;
  std::uint64_t seed = 0;

  template <DesignMatrix Data>
  [[nodiscard]] ProjectionMap fit(const Data& X, const FitOptions& options = {}) const {
    if (!length_scale.is_given())
      return detail::draw_projections(detail::training_rows(X, options), Activation::cosine, count, variance,
                                      2 * std::numbers::pi, seed);
    detail::check_fit_input(X, options);
    return detail::draw_projections(X.cols(), Activation::cosine, count, length_scale, variance, 2 * std::numbers::pi,
                                    seed);
  }
};

/// Random ramps, max(v'x / length_scale + b, 0), for standard normal v. Their inner products tend to the arc-cosine
/// kernel |x| |z| (sin t + (pi - t) cos t) / pi, where t is the angle between the scaled x and z (Cho and Saul, 2009).
struct RandomReLUFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  /// Left out, each column gets one from its spread, and x is measured from the mean row.
  LengthScale length_scale{};
  /// The standard deviation of b, which acts as one more entry of x. With zero, every feature bends at the origin.
  /// Left out, it is 0 if the length is given, and else 1.
  FromData<double> offset = detail::left_out(0.0);
  std::uint64_t seed = 0;

  template <DesignMatrix Data>
  [[nodiscard]] ProjectionMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_nonnegative("offset", offset);
    if (!length_scale.is_given())
      return detail::draw_projections(detail::training_rows(X, options), Activation::relu, count, 1,
                                      offset.is_given ? offset.value : 1.0, seed);
    detail::check_fit_input(X, options);
    return detail::draw_projections(X.cols(), Activation::relu, count, length_scale, 1, offset, seed);
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/features/random_features.ipp>
#endif
