#pragma once

#include <ridgeline/engine/inference/distributions.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline {

/// Bounds for each row.
struct Interval {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

namespace detail {

/// The central share `level` of Student's distribution at each row; by default, of the normal.
template <class Scalar>
Interval central_interval(const Marginal<Scalar>& marginal, double level, double freedom = infinity) {
  const Vector mean = marginal.mean.template cast<double>();
  const Vector reach = critical_value(level, freedom) * marginal.variance.template cast<double>().cwiseSqrt();
  return {mean - reach, mean + reach};
}

}  // namespace detail
}  // namespace ridgeline
