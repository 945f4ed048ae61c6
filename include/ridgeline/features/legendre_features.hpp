#pragma once

#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// P_1(t), ..., P_degree(t) for each feature in turn, where t = (x - center) / radius.
class LegendreMap {
 public:
  LegendreMap() = default;

  LegendreMap(Eigen::VectorXd center, Eigen::VectorXd radius, int degree)
      : center_(std::move(center)), radius_(std::move(radius)), degree_(degree) {
    detail::check_at_least("degree", degree, 1);
    detail::check_scaling(center_, "radius", radius_);
  }

  [[nodiscard]] Eigen::VectorXd center() const { return center_; }
  [[nodiscard]] Eigen::VectorXd radius() const { return radius_; }
  [[nodiscard]] int degree() const { return degree_; }
  [[nodiscard]] Eigen::Index inputs() const { return center_.size(); }
  [[nodiscard]] Eigen::Index outputs() const { return inputs() * degree_; }

  [[nodiscard]] Names names(const Names& of_inputs = {}) const {
    Names result;
    for (const std::string& name : detail::input_names(of_inputs, inputs())) {
      for (int k = 1; k <= degree_; ++k) result.push_back(detail::concat("P", k, "(", name, ")"));
    }
    return result;
  }

  template <DesignMatrix Data>
  [[nodiscard]] Eigen::MatrixX<detail::ScalarOf<Data>> transform(const Data& X) const {
    using namespace detail;
    return map_rows(X, inputs(), outputs(), [&](const Points& points, Range some) {
      const Matrix block = points.columns(some);
      Matrix Z(some.size, outputs());
      for (Index j = 0; j < inputs(); ++j) {
        const Eigen::ArrayXd t = block.row(j).unaryExpr(
            [&](double x) { return centred_and_scaled<ScalarOf<Data>>(x, center_[j], radius_[j]); });
        for_degrees(t, Eigen::ArrayXd(Eigen::ArrayXd::Ones(some.size)),
                    [&](int k, const Eigen::ArrayXd& values) { Z.col(j * degree_ + k) = values; });
      }
      return Z;
    });
  }

 private:
  friend detail::Access;

  template <class Scalar>
  void write_one(detail::ConstVectorMap x, detail::VectorMap out) const {
    for (Eigen::Index j = 0; j < x.size(); ++j) {
      for_degrees(detail::centred_and_scaled<Scalar>(x[j], center_[j], radius_[j]), 1.0,
                  [&](int k, double value) { out[j * degree_ + k] = value; });
    }
  }

  /// Calls `f(k - 1, P_k(t))` for each degree k, by Bonnet's recurrence. `before` comes in as P_0.
  template <class Values>
  void for_degrees(const Values& t, Values before, const auto& f) const {
    Values current = t;
    for (int k = 1; k <= degree_; ++k) {
      f(k - 1, current);
      before = ((2.0 * k + 1) * t * current - k * before) / (k + 1.0);
      std::swap(before, current);
    }
  }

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
    using namespace detail;
    const Matrix values = WeightedPoints(X, options).by_feature();
    Vector center(X.cols());
    Vector radius(X.cols());
    for (Index j = 0; j < X.cols(); ++j) {
      const auto [low, high] = std::minmax_element(&values(0, j), &values(0, j) + values.rows());
      center[j] = *low / 2 + *high / 2;
      radius[j] = *high > *low ? *high / 2 - *low / 2 : 1.0;
    }
    return {std::move(center), std::move(radius), degree};
  }
};

}  // namespace ridgeline
