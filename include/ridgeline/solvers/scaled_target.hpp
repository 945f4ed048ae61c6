#pragma once

#include <algorithm>
#include <cmath>
#include <ridgeline/linalg/design.hpp>
#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline::detail {

/// The change of a target y to `(y - anchor) * unit`.
struct TargetUnits {
  /// Converts one output's parameters, in the user's features, from fitting the new target to fitting y; and back.
  void to_user(View parameters) const {
    multiply(parameters, 1 / unit);
    parameters[parameters.size() - 1] += anchor;
  }
  void from_user(View parameters) const {
    parameters[parameters.size() - 1] -= anchor;
    multiply(parameters, unit);
  }

  /// Scaling the target scales the coefficients: the loss and the L2 term keep in step, the L1 term does not.
  [[nodiscard]] PenaltyWeights scaled(const PenaltyWeights& penalty) const {
    return {product(unit, penalty.l1), penalty.l2};
  }

  double anchor = 0;
  double unit = 1;
};

/// One output of a regression, as `(y - anchor) * unit` on the design's rows, so that its offset and its
/// units do not matter. Like a feature, it has an anchor only if it is far from zero.
struct ScaledTarget : TargetUnits {
  ScaledTarget(const Design& design, const Matrix& Y, Index k) : values(allocate(design.rows())) {
    const Vector& weights = design.weights();
    for (Index i = 0; i < values.size(); ++i) values[i] = Y(design.kept_rows()[i], k);
    const double reference = design.has_intercept() ? values[0] : 0.0;
    double size = 0;
    for (Index i = 0; i < values.size(); ++i) size = std::max(size, std::abs(values[i] / 2 - reference / 2));
    unit = reciprocal_power_of_two(size);
    if (std::abs(reference) > far_from_zero * size) anchor = reference;
    for (Index i = 0; i < values.size(); ++i) values[i] = (values[i] - anchor) * unit;
    if (design.has_intercept()) mean = dot(values, weights);
    for (Index i = 0; i < values.size(); ++i) null_value += weights[i] * (values[i] - mean) * (values[i] - mean) / 2;
  }

  Vector values;
  double mean = 0;        ///< the best intercept with no features
  double null_value = 0;  ///< half the mean squared residual about it
};

}  // namespace ridgeline::detail
