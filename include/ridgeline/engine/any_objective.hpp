#pragma once

#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/optim/objective.hpp>

namespace ridgeline::detail {

class LinearSum;

/// The numbers of the terms that make up a minibatch.
using Batch = std::span<const Index>;

/// The optional members that an objective really has.
struct ObjectiveProperties {
  bool has_hessian = false;
  bool has_prox = false;
  bool has_optimality = false;
};

/// A function to minimize, with its type erased, so that each optimizer is compiled once. The members are those of the
/// concepts in optim/objective.hpp. An estimator's objective has them all, and is what a user's optimizer receives.
class AnyObjective {
 public:
  explicit AnyObjective(ObjectiveProperties properties = {}) : properties_(properties) {}
  AnyObjective(const AnyObjective&) = delete;
  AnyObjective& operator=(const AnyObjective&) = delete;
  virtual ~AnyObjective() = default;

  [[nodiscard]] const ObjectiveProperties& properties() const { return properties_; }

  virtual double operator()(const Vector& x, Vector& gradient) const = 0;
  [[nodiscard]] virtual Matrix hessian(const Vector& /*x*/) const { return {}; }

  /// An objective that is no finite sum is its own single term.
  [[nodiscard]] virtual Index terms() const { return 1; }
  virtual void batch_gradient(const Vector& x, Batch /*batch*/, Vector& gradient) const { (*this)(x, gradient); }
  /// The terms of a linear model, on which a step can skip the zeros of a row and needs no virtual call; or null.
  [[nodiscard]] virtual LinearSum* linear_sum() const { return nullptr; }

  [[nodiscard]] virtual bool is_smooth() const { return !properties_.has_prox; }
  [[nodiscard]] virtual double penalty(const Vector& /*x*/) const { return 0; }
  virtual void prox(Vector& /*x*/, const Vector& /*step*/) const {}

  [[nodiscard]] virtual double optimality(const Vector& /*x*/, const Vector& /*gradient*/, double /*value*/) const {
    return infinity;
  }
  /// A value to measure a blow-up from, so that a run is not judged by a lucky start; or -infinity.
  [[nodiscard]] virtual double null_value() const { return -infinity; }

 private:
  ObjectiveProperties properties_;
};

/// Any optimizer but `Auto`, with its type erased.
struct NamedOptimizer {
  FunctionRef<Minimum(const AnyObjective&, const Vector&, const IterationCallback&)> minimize;
  bool needs_smooth_loss = false;
};

}  // namespace ridgeline::detail
