#pragma once

#include <ridgeline/engine/problem/hessian_sketch.hpp>

namespace ridgeline::detail {

/// Bounds r' H^-1 r / 2, the distance to the minimum of a quadratic whose gradient is r, without factoring H.
///
/// H is at least the L2 penalty, which gives the bound for penalized features. The sketch's block covers some features
/// with next to no penalty. For any more, the bound assumes `least_eigenvalue`.
class ErrorBound {
 public:
  /// No combination of the standardized features is taken to have less than this share of their mean variance.
  static constexpr double least_eigenvalue = 1e-10;

  /// `sketch` must outlive this object.
  ErrorBound(const HessianSketch& sketch, const Vector& l2) : sketch_(sketch), inverse_curvature_(l2.size()) {
    const double mean = std::max(sketch.mean_curvature, std::numeric_limits<double>::min() / least_eigenvalue);
    const Index p = l2.size() - 1;
    for (Index j = 0; j < p; ++j) inverse_curvature_[j] = 1 / std::max(l2[j], least_eigenvalue * mean);
    inverse_curvature_[p] = 1 / mean;
    for (const Index at : sketch.block) {
      if (at < p) inverse_curvature_[at] = 0;
    }
  }

  double operator()(const Vector& r) const {
    constexpr double coupling = 1e4;  // allows for the other features explaining the block's
    const double outside = r.dot(scaled_by_column(r, inverse_curvature_));
    if (!sketch_.block_inverse) return outside / 2;
    const Vector inside = gather(r, sketch_.block);
    return (outside + coupling * inside.dot(sketch_.block_inverse->solve(inside))) / 2;
  }

 private:
  const HessianSketch& sketch_;
  Vector inverse_curvature_;  // the reciprocal of each column's least curvature
};

}  // namespace ridgeline::detail
