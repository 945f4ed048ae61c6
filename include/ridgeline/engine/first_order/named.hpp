#pragma once

#include <ridgeline/engine/first_order/linear_sum.hpp>
#include <ridgeline/engine/problem/subproblem.hpp>
#include <ridgeline/engine/stopping/null_model.hpp>

namespace ridgeline::detail {

/// A linear model's objective as a named optimizer sees it: in the user's coordinates, and as a mean over the rows.
/// Those are in memory, and must not be standardized.
class DesignObjective final : public AnyObjective {
 public:
  explicit DesignObjective(const Subproblem& part)
      : AnyObjective({.has_hessian = true, .has_prox = true, .has_optimality = true}),
        sum_(part.design(), part.loss(), part.penalty, part.design().has_intercept(),
             static_cast<double>(part.design().rows())),
        objective_(part.rows, part.loss(), part.penalty),
        null_(objective_) {}

  double operator()(const Vector& x, Vector& gradient) const override {
    Point at = objective_.evaluate(x);
    gradient = std::move(at.gradient);
    return at.value;
  }

  [[nodiscard]] Matrix hessian(const Vector& x) const override {
    const Design& design = objective_.design();
    const Matrix scores = design.times(as_matrix(x, design.cols()));
    Matrix H = Hessian(objective_.curved_by_loss({x, scores}), objective_.l2(), design.all_features()).matrix();
    // An intercept that is not fitted has no gradient, so any curvature keeps it at zero.
    for (Index at = design.features(); !design.has_intercept() && at < H.rows(); at += design.cols()) H(at, at) = 1;
    return H;
  }

  [[nodiscard]] Index terms() const override { return objective_.design().rows(); }
  void batch_gradient(const Vector& x, Batch batch, Vector& gradient) const override {
    sum_.batch_gradient(x, batch, gradient);
  }
  [[nodiscard]] LinearSum* linear_sum() const override { return &sum_; }

  [[nodiscard]] bool is_smooth() const override { return sum_.is_smooth(); }
  [[nodiscard]] double penalty(const Vector& x) const override { return sum_.penalty(x); }
  void prox(Vector& x, const Vector& step) const override { sum_.prox(x, step); }

  [[nodiscard]] double null_value() const override { return null_.size.value; }

  /// The largest entry of the least subgradient, as it would be with standardized features, and relative to
  /// the size of the loss's derivatives. So the test does not depend on units, though the steps do.
  [[nodiscard]] double optimality(const Vector& x, const Vector& gradient, double value) const override {
    const double worst =
        sum_.weights().custom == nullptr ? standardized_size(x, gradient) : proximal_residual(x, gradient);
    const double scale = objective_scale(value + penalty(x), null_.size.value);
    return worst > 0 ? worst / std::sqrt(2 * null_.size.curvature * (scale > 0 ? scale : 1.0)) : 0.0;
  }

 private:
  /// A penalty known only by its proximal map has the move of a proximal gradient step, over its length, in
  /// place of a subgradient. Steps that suit the narrowest and the widest feature must both find it small.
  [[nodiscard]] double proximal_residual(const Vector& x, const Vector& gradient) const {
    const Vector spreads = gather(objective_.design().spread(), positive_entries(objective_.design().spread()));
    const double widest = spreads.size() > 0 ? spreads.lpNorm<Eigen::Infinity>() : 1.0;
    const double narrowest = spreads.size() > 0 ? spreads.minCoeff() : 1.0;
    double worst = 0;
    for (const double spread : {widest, narrowest}) {
      const double length = 1 / (null_.size.curvature * spread * spread);
      Vector moved = x - length * gradient;
      prox(moved, Vector::Constant(x.size(), length));
      worst = std::max(worst, standardized_size(x, 1 / length * (x - moved)));
    }
    return worst;
  }

  [[nodiscard]] double standardized_size(const Vector& x, const Vector& gradient) const {
    const Design& design = objective_.design();
    const Index p = design.features();
    double worst = 0;
    for (Index base = 0; base < x.size(); base += p + 1) {
      worst = std::max(worst, std::abs(gradient[base + p]));
      for (Index j = 0; j < p; ++j) {
        const double centred = gradient[base + j] - design.mean()[j] * gradient[base + p];
        const double size = std::max(design.spread()[j], std::sqrt(objective_.l2()[j] / null_.size.curvature));
        const double violation = std::abs(objective_.violation_in(j, x[base + j], centred));
        if (size > 0 || objective_.l1()[j] > 0) worst = std::max(worst, violation / (size > 0 ? size : 1.0));
      }
    }
    return worst;
  }

  // Both keep buffers from call to call.
  mutable LinearSum sum_;
  mutable Objective objective_;
  NullModel null_;
};

/// Runs an optimizer that the user named, from the estimate or from zero.
inline void solve_by_named(const Subproblem& part, const NamedOptimizer& optimizer, Monitor& monitor,
                           Estimate& estimate) {
  if (optimizer.needs_smooth_loss && part.loss().properties().smoothness == Smoothness::kinked) {
    reject("this loss has a kink, so it needs Auto or a stochastic optimizer");
  }
  const DesignObjective f(part);
  Vector x0 = Vector::Zero(part.rows.cols() * part.loss().outputs());
  if (estimate.parameters.size() > 0) x0 = flat(part.rows.from_user(estimate.parameters));
  if (!part.penalty.is_plain()) {  // a constraint may exclude the start
    Vector allowed = x0;
    f.prox(allowed, Vector::Constant(x0.size(), epsilon * epsilon));
    if (std::isfinite(allowed.sum())) x0 = std::move(allowed);
  }
  Minimum result = optimizer.minimize(f, x0, monitor.callback());
  monitor.null_value = f.null_value();
  monitor.adopt(std::move(result.report));
  estimate = {as_matrix(result.x, part.rows.cols())};
}

}  // namespace ridgeline::detail
