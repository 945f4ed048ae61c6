#pragma once

#include <cmath>
#include <ridgeline/solvers/free_parameters.hpp>
#include <ridgeline/solvers/linear_stepper.hpp>

namespace ridgeline::detail {

/// A linear model's objective as a named optimizer sees it: in the user's coordinates and in its mean
/// form.
class ModelObjective : public LinearSum {
 public:
  /// The design of `risk` must not be standardized.
  ModelObjective(Risk& risk, const NullFit& null, const PenaltyWeights& penalty)
      : LinearSum(risk.design(), risk.loss(), penalty, risk.design().has_intercept(),
                  static_cast<double>(risk.design().rows())),
        risk_(risk),
        null_(null) {}

  double operator()(const Vector& x, Vector& gradient) {
    Point at = risk_.evaluate(x);
    gradient = std::move(at.gradient);
    return at.value;
  }

  template <OnDemand = {}>
  [[nodiscard]] Matrix hessian(const Vector& x) const {
    const Design& design = risk_.design();
    const Curvature curvature(risk_.loss().curve_all(design.times(to_matrix(x, design.cols()))));
    Matrix H = Hessian(design, curvature, risk_.l2(), design.all_features()).matrix();
    // An intercept that is not fitted has no gradient, so any curvature keeps it at zero.
    for (Index at = design.features(); !design.has_intercept() && at < H.rows(); at += design.cols()) H(at, at) = 1;
    return H;
  }

  [[nodiscard]] Index terms() const { return risk_.design().rows(); }
  [[nodiscard]] double null_value() const { return null_.size.value; }

  template <Stochastic Method>
  [[nodiscard]] LinearStepper<Method> stepper(const Method& method, const Vector& x0) const {
    return {method, *this, x0};
  }

  /// The largest entry of the least subgradient, as it would be with standardized features, and relative to
  /// the size of the loss's derivatives. So the test does not depend on units, though the steps do.
  [[nodiscard]] double optimality(const Vector& x, const Vector& gradient, double value) const {
    const double worst = weights().custom == nullptr ? standardized_size(x, gradient) : proximal_residual(x, gradient);
    const double scale = objective_scale(value + penalty(x), null_.size.value);
    return worst > 0 ? worst / std::sqrt(2 * null_.size.curvature * (scale > 0 ? scale : 1.0)) : 0.0;
  }

 private:
  /// A penalty known only by its proximal map has the move of a proximal gradient step, over its length, in
  /// place of a subgradient. Steps that suit the narrowest and the widest feature must both find it small.
  [[nodiscard]] double proximal_residual(const Vector& x, const Vector& gradient) const {
    const Vector spreads = gather(risk_.design().spread(), positive_entries(risk_.design().spread()));
    const double widest = spreads.size() > 0 ? max_abs(spreads) : 1.0;
    const double narrowest =
        spreads.size() > 0 ? *std::min_element(spreads.data(), spreads.data() + spreads.size()) : 1.0;
    double worst = 0;
    for (const double spread : {widest, narrowest}) {
      const double length = 1 / (null_.size.curvature * spread * spread);
      Vector moved = plus(x, -length, gradient);
      prox(moved, filled(x.size(), length));
      worst = std::max(worst, standardized_size(x, product(1 / length, plus(x, -1, moved))));
    }
    return worst;
  }

  [[nodiscard]] double standardized_size(const Vector& x, const Vector& gradient) const {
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
    return worst;
  }

  Risk& risk_;
  const NullFit& null_;
};

}  // namespace ridgeline::detail
