#pragma once

#include <ridgeline/core/length_scale.hpp>
#include <ridgeline/engine/random.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

enum class Activation { cosine, relu };

/// Output k is  amplitude * activation(directions.col(k) . x + offsets[k]).
class ProjectionMap {
 public:
  ProjectionMap() = default;

  ProjectionMap(Activation activation, const Eigen::MatrixXd& directions, Eigen::VectorXd offsets, double amplitude)
      : activation_(activation),
        directions_(detail::points_in_columns(directions)),
        offsets_(std::move(offsets)),
        amplitude_(amplitude) {
    using namespace detail;
    if (directions.size() == 0 || offsets_.size() != outputs())
      reject("there are ", offsets_.size(), " offsets for ", outputs(), " directions");
    check_finite("directions", directions);
    check_finite("offsets", offsets_);
    check_finite("amplitude", amplitude);
  }

  [[nodiscard]] Activation activation() const { return activation_; }
  [[nodiscard]] Eigen::MatrixXd directions() const { return directions_.columns({0, outputs()}); }
  [[nodiscard]] Eigen::VectorXd offsets() const { return offsets_; }
  [[nodiscard]] double amplitude() const { return amplitude_; }
  [[nodiscard]] Eigen::Index inputs() const { return directions_.features(); }
  [[nodiscard]] Eigen::Index outputs() const { return directions_.size(); }
  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    return detail::numbered_names(activation_ == Activation::cosine ? "fourier" : "relu", outputs(), of_inputs,
                                  inputs());
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    using namespace detail;
    return map_rows(X, inputs(), outputs(), [&](const Points& points, Range some) {
      Matrix Z = inner_products({points, some, directions_, {0, outputs()}});
      for (Index k = 0; k < outputs(); ++k) Z.col(k).array() += offsets_[k];
      return activation_ == Activation::cosine ? Matrix(amplitude_ * Z.array().cos())
                                               : Matrix(amplitude_ * Z.cwiseMax(0.0));
    });
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    for (Eigen::Index k = 0; k < out.size(); ++k) {
      const double z = directions_[k].dot(x.data()) + offsets_[k];
      out[k] = amplitude_ * (activation_ == Activation::cosine ? std::cos(z) : std::max(z, 0.0));
    }
  }

  Activation activation_ = Activation::cosine;
  detail::Points directions_;
  Eigen::VectorXd offsets_;
  double amplitude_ = 1;
};

namespace detail {

/// Normal directions, one in each column, over the lengths. A larger `count` only adds to them.
template <DesignMatrix Data>
ProjectionMap draw_projections(const Data& X, const FitOptions& options, Activation activation, int count,
                               const LengthScale& length_scale, double variance, double offset_scale,
                               std::uint64_t seed) {
  check_fit_input(X, options);
  check_at_least("count", count, 1);
  check_positive("variance", variance);
  check_memory("the matrix of directions", X.cols(), count, 2);
  const Vector factors = inverse_lengths(length_scale, X.cols());
  Random random(seed);
  Matrix directions(X.cols(), count);
  Vector offsets(count);
  for (Index k = 0; k < count; ++k) {
    directions.col(k) = factors.cwiseProduct(random.normal(X.cols(), 1));
    offsets[k] = offset_scale * (activation == Activation::cosine ? random.uniform() : random.normal());
  }
  return {activation, directions, std::move(offsets), std::sqrt(2 * variance / count)};
}

}  // namespace detail

/// Random cosines whose inner products tend to `GaussianKernel{length_scale, variance}`, with an error of about
/// variance / sqrt(count) (Rahimi and Recht, 2007).
struct RandomFourierFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  LengthScale length_scale{};
  double variance = 1;
  std::uint64_t seed = 0;

  template <DesignMatrix Data>
  [[nodiscard]] ProjectionMap fit(const Data& X, const FitOptions& options = {}) const {
    return detail::draw_projections(X, options, Activation::cosine, count, length_scale, variance, 2 * std::numbers::pi,
                                    seed);
  }
};

/// max(v . x / length_scale + b, 0) for standard normal v. Their inner products tend to the arc-cosine kernel
/// |x| |z| (sin t + (pi - t) cos t) / pi, where t is the angle between the scaled x and z (Cho and Saul, 2009).
struct RandomReLUFeatures {
  [[no_unique_address]] detail::ByName by_name{};
  int count = 100;
  LengthScale length_scale{};
  /// The standard deviation of b, which acts as one more entry of x. With zero, every feature bends at the origin.
  double offset = 0;
  std::uint64_t seed = 0;

  template <DesignMatrix Data>
  [[nodiscard]] ProjectionMap fit(const Data& X, const FitOptions& options = {}) const {
    detail::check_nonnegative("offset", offset);
    return detail::draw_projections(X, options, Activation::relu, count, length_scale, 1, offset, seed);
  }
};

}  // namespace ridgeline
