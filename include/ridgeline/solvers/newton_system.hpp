#pragma once

#include <algorithm>
#include <functional>
#include <ridgeline/linalg/conjugate_gradient.hpp>
#include <ridgeline/solvers/hessian.hpp>

namespace ridgeline::detail {

/// Solves linear systems in the Hessian over all features: by its factorization if that was asked for
/// and is within reach, and else by conjugate gradients on X.
template <OnDemand = {}>
class NewtonSystem {
 public:
  NewtonSystem(const Design& design, const Curvature& curvature, const Vector& l2, bool factor)
      : hessian_(design, curvature, l2, design.all_features()) {
    if (factor) inverse_ = hessian_.inverse();
    if (inverse_) return;
    const Vector h = curvature.mean_diagonal();
    mean_curvature_ = sum_of(h);
    set_preconditioner(design, design.gram_diagonal(h), l2);
  }

  [[nodiscard]] const std::optional<Inverse>& inverse() const { return inverse_; }
  [[nodiscard]] Vector times(const Vector& v) const { return hessian_.times(v); }

  /// A bound on r' H^-1 r / 2 for use without a factorization. It holds unless the standardized features
  /// have a direction with under 1e-10 of their mean variance.
  [[nodiscard]] double error_bound(ConstView r) const {
    constexpr double least_eigenvalue = 1e-10;
    const double size = dot(r, r);
    return size > 0 ? size / (2 * least_eigenvalue * mean_curvature_) : 0.0;
  }

  /// H^-1 b. Conjugate gradients stop once the residual has shrunk by `reduction`, or `is_enough` of it.
  [[nodiscard]] LinearSolution solve(const Vector& b, double reduction,
                                     FunctionRef<bool(const Vector&)> is_enough) const {
    if (inverse_) return {.x = inverse_->solve(b), .done = true};
    return iterate(b, preconditioner_, reduction, is_enough);
  }

  /// The part of `x` that the Hessian sees: a vector with the same product and no part in the null space.
  [[nodiscard]] LinearSolution visible_part(const Vector& x) const {
    if (!inverse_) return visible_part(x, preconditioner_);
    constexpr int refinements = 3;
    Vector visible = zeros(x.size());
    for (int step = 0; step < refinements; ++step) add_scaled(visible, 1, inverse_->solve(times(plus(x, -1, visible))));
    return {.x = std::move(visible), .done = true};
  }

  /// The same by conjugate gradients, with the least sum of `x[j]^2 / weights[j]`.
  [[nodiscard]] LinearSolution visible_part(const Vector& x, const Vector& weights) const {
    constexpr double reduction = 1e-12;  // near the least that rounding lets a singular system reach
    return iterate(times(x), weights, reduction, [](const Vector&) { return false; });
  }

 private:
  /// With wide data most eigenvalues equal the penalty, and scaling by the diagonal would spread that
  /// cluster. So only columns that stand far above their penalty, and few of them, are scaled. All
  /// outputs share one scaling, which keeps multiclass coefficients summing to zero.
  void set_preconditioner(const Design& design, const Vector& diagonal, const Vector& l2) {
    double ceiling = 100;  // the ratio that LIBLINEAR's mixed preconditioner leaves unscaled
    const Index most_scaled = design.rows() / 8;
    if (design.features() > design.rows()) {
      std::vector<double> ratios(design.features());
      for (Index j = 0; j < design.features(); ++j) ratios[j] = l2[j] > 0 ? diagonal[j] / l2[j] : 0.0;
      std::nth_element(ratios.begin(), ratios.begin() + most_scaled, ratios.end(), std::greater<>());
      ceiling = std::max(ceiling, ratios[most_scaled]);
    }
    preconditioner_.resize(design.cols());
    for (Index j = 0; j < design.cols(); ++j) {
      const double size = std::max(diagonal[j], ceiling * l2[j]);
      preconditioner_[j] = size > std::numeric_limits<double>::min() ? 1 / size : 0.0;
    }
  }

  [[nodiscard]] LinearSolution iterate(const Vector& b, const Vector& weights, double reduction,
                                       FunctionRef<bool(const Vector&)> is_enough) const {
    constexpr int most_steps = 2000;  // then the caller restarts, factors the Hessian, or gives up
    const auto precondition = [&](const Vector& r) {
      Vector z = r;
      for (Index at = 0; at < r.size(); at += weights.size()) {
        multiply({&z[at], weights.size()}, weights);
      }
      return z;
    };
    const double goal = reduction * reduction * dot(b, b);
    return conjugate_gradient([&](const Vector& v) { return times(v); }, precondition, b, most_steps,
                              [&](const Vector& r) { return dot(r, r) <= goal || is_enough(r); });
  }

  Hessian hessian_;
  std::optional<Inverse> inverse_;
  Vector preconditioner_;
  double mean_curvature_ = 0;
};

}  // namespace ridgeline::detail
