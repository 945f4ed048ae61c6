#pragma once

#include <cmath>
#include <ridgeline/solvers/free_parameters.hpp>

namespace ridgeline::detail {

/// A linear model's objective as a named optimizer sees it: in the user's coordinates and in its mean
/// form. x holds, for each output, the coefficients and then the intercept.
class ModelObjective {
 public:
  /// The design of `risk` must not be standardized.
  ModelObjective(Risk& risk, const NullFit& null) : risk_(risk), null_(null) {}

  double operator()(const Vector& x, Vector& gradient) {
    Point at = risk_.evaluate(x);
    gradient = std::move(at.gradient);
    return at.value;
  }

  template <OnDemand = {}>
  [[nodiscard]] Matrix hessian(const Vector& x) const {
    const Design& design = risk_.design();
    const Curvature curvature(risk_.curve(design.times(to_matrix(x, design.cols()))));
    Matrix H = Hessian(design, curvature, risk_.l2(), design.all_features()).matrix();
    // An intercept that is not fitted has no gradient, so any curvature keeps it at zero.
    for (Index at = design.features(); !design.has_intercept() && at < H.rows(); at += design.cols()) H(at, at) = 1;
    return H;
  }

  [[nodiscard]] bool is_smooth() const { return risk_.is_smooth(); }
  [[nodiscard]] double penalty(const Vector& x) const { return risk_.l1_value(x); }

  void prox(Vector& x, const Vector& step) const {
    const Vector& l1 = risk_.l1();
    for (Index base = 0; base < x.size(); base += l1.size()) {
      for (Index j = 0; j < l1.size(); ++j) x[base + j] = shrink(x[base + j], step[base + j] * l1[j]);
    }
  }

  /// The largest entry of the least subgradient, as it would be with standardized features, and relative to
  /// the size of the loss's derivatives. So the test does not depend on units, though the steps do.
  [[nodiscard]] double optimality(const Vector& x, const Vector& gradient, double value) const {
    const Design& design = risk_.design();
    const Index p = design.features();
    double worst = 0;
    for (Index base = 0; base < x.size(); base += p + 1) {
      worst = std::max(worst, std::abs(gradient[base + p]));
      for (Index j = 0; j < p; ++j) {
        const double centred = gradient[base + j] - design.mean()[j] * gradient[base + p];
        const double size = std::max(design.spread()[j], std::sqrt(risk_.l2()[j] / null_.size.curvature));
        const double violation = std::abs(Risk::violation(x[base + j], centred, risk_.l1()[j]));
        if (size > 0 || risk_.l1()[j] > 0) worst = std::max(worst, violation / (size > 0 ? size : 1.0));
      }
    }
    const double scale = objective_scale(value + penalty(x), null_.size.value);
    return worst > 0 ? worst / std::sqrt(2 * null_.size.curvature * (scale > 0 ? scale : 1.0)) : 0.0;
  }

 private:
  Risk& risk_;
  const NullFit& null_;
};

}  // namespace ridgeline::detail
