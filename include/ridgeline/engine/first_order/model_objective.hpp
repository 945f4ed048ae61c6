#pragma once

#include <ridgeline/engine/first_order/linear_stepper.hpp>

namespace ridgeline::detail {

/// A linear model's objective as a named optimizer sees it: in the user's coordinates, and as a mean over the rows.
/// Steps on single rows are inlined into the optimizer. What takes a pass over X is virtual, so that it is compiled
/// only once.
class ModelObjective : public LinearSum {
 public:
  ModelObjective(const Design& design, const RowLoss& loss, const PenaltyWeights& penalty)
      : LinearSum(design, loss, penalty, design.has_intercept(), static_cast<double>(design.rows())),
        terms_(design.rows()) {}
  ModelObjective(const ModelObjective&) = delete;
  ModelObjective& operator=(const ModelObjective&) = delete;
  virtual ~ModelObjective() = default;

  virtual double operator()(const Vector& x, Vector& gradient) = 0;
  [[nodiscard]] virtual Matrix hessian(const Vector& x) const = 0;
  [[nodiscard]] virtual double null_value() const = 0;
  /// The largest entry of the least subgradient, as it would be with standardized features, and relative to
  /// the size of the loss's derivatives. So the test does not depend on units, though the steps do.
  [[nodiscard]] virtual double optimality(const Vector& x, const Vector& gradient, double value) const = 0;

  [[nodiscard]] Index terms() const { return terms_; }

  template <Stochastic Method>
  [[nodiscard]] LinearStepper<Method> stepper(const Method& method, const Vector& x0) const {
    return {method, *this, x0};
  }

 private:
  Index terms_;
};

/// Any optimizer but `Auto`, with its type erased.
struct NamedOptimizer {
  std::function<Minimum(ModelObjective&, const Vector&, const IterationCallback&)> minimize;
  bool needs_smooth_loss = false;
};

}  // namespace ridgeline::detail
