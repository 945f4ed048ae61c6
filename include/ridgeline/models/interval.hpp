#pragma once

#include <ridgeline/core/from_data.hpp>
#include <ridgeline/core/types.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline {

/// Bounds for each row.
struct Interval {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;
};

/// The default of `predict_interval`: a new observation under the squared loss, and the mean under any other.
inline constexpr FromData<Noise> usual_noise = detail::left_out(Noise::included);

namespace detail {

/// From scores to means.
Interval through_link(Interval interval, Link link);

[[noreturn]] void reject_noise();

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
