#pragma once

#include <ridgeline/core/types.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline {

/// Bounds for each row.
struct Interval {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

namespace detail {

/// The central share `level` of Student's distribution at each row; by default, of the normal.
Interval central_interval(const Vector& mean, const Vector& variance, double level, double freedom);

template <class Scalar>
Interval central_interval(const Marginal<Scalar>& marginal, double level, double freedom = infinity) {
  return central_interval(marginal.mean.template cast<double>(), marginal.variance.template cast<double>(), level,
                          freedom);
}

}  // namespace detail
}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/interval.ipp>
#endif
