#pragma once

#include <ridgeline/core/from_data.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline {

namespace detail {
class AdditivePredictor;
}

/// What a curve is held to.
enum class Shape { any, increasing, decreasing };

/// Asks `Additive` for a curve in one column: a cubic spline with a penalty on its curvature. The curve has a mean of
/// zero on the fitted rows, and is straight beyond them.
struct Smooth {
  [[no_unique_address]] detail::ByName by_name{};
  /// Among the numbers of X.
  Eigen::Index column = 0;
  /// The number of knots, from 3 to 2,000, which bounds how much the curve can bend. No more are used than the column
  /// has distinct values. Left out, it starts at 20, and grows up to 305 while the curve needs more.
  FromData<Eigen::Index> basis = detail::left_out<Eigen::Index>(20);
  Shape shape = Shape::any;
};

/// A fitted curve.
struct SmoothEffect {
  std::string name{};
  Eigen::Index column = 0;
  Shape shape = Shape::any;
  /// The first and the last are the ends of the column's range.
  std::vector<double> knots{};
  /// Its effective degrees of freedom. A straight line has 1.
  double freedom = 0;
  /// Wald's test that the curve is zero everywhere: chi-square, or F where the terms have t.
  double statistic = 0;
  double p_value = 1;

  /// What the curve adds to the score at each of these values of its column, and the variance of that.
  [[nodiscard]] Marginal<double> effect(const Eigen::VectorXd& values) const;

  /// For the library's own use.
  std::shared_ptr<const detail::AdditivePredictor> predictor{};
};

/// The fitted effects of a categorical whose levels are drawn from a normal distribution.
struct RandomEffect {
  std::string name{};
  /// Its position among the categoricals of X.
  Eigen::Index categorical = 0;
  /// The standard deviation of that distribution. It may be exactly zero.
  double deviation = 0;
  /// The effective degrees of freedom that its levels use.
  double freedom = 0;
  /// For each level from 0, its effect on the score, and the standard error of that.
  Eigen::VectorXd effects{};
  Eigen::VectorXd standard_errors{};
  /// If the fit had rows with the code -1, they are one more level, with this effect.
  std::optional<double> base_effect{};
};

}  // namespace ridgeline
