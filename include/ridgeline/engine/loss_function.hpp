#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/loss.hpp>

namespace ridgeline::detail {

/// A loss with `curvature` is smooth, and one with `prox` has a kink. One with neither may be either.
enum class Smoothness { smooth, kinked, unknown };

/// The losses whose dual `DualAscent` can solve.
enum class DualForm { none, hinge, squared_hinge, logistic, squared };

/// All that `plan` and the stopping rules know about a loss.
struct LossProperties {
  Task task = Task::regression;
  Smoothness smoothness = Smoothness::smooth;
  bool allows_newton = true;  ///< It has a `curvature`, or a single score, whose derivative can be differenced.
  bool is_quadratic = false;
  DualForm dual = DualForm::none;
  bool may_be_unbounded = false;  ///< It can keep falling as a score grows, so the best coefficients may be infinite.
  /// Beyond some distance, a target's derivative grows no more with that distance.
  bool has_straight_tail = false;
  bool has_check = false;
  Link link = Link::none;
  bool is_coupled = false;  ///< It is no sum over separate rows, and has only `on_rows`.
};

class CoupledLoss;

/// The targets, weights and offsets of consecutive rows, from row `first` on.
struct RowBlock {
  Index first;
  const double* targets;
  const double* weights;
  const double* offsets = nullptr;  ///< added to the scores, of which each row then has one

  /// The same from `count` rows further on.
  [[nodiscard]] RowBlock after(Index count) const {
    return {first + count, targets + count, weights + count, offsets != nullptr ? offsets + count : nullptr};
  }
};

/// A loss with its type erased, so that each solver is compiled once for all losses. A call covers a block of rows,
/// which makes its cost negligible. `scores` has a row for each, and is overwritten with the result.
class LossFunction {
 public:
  explicit LossFunction(LossProperties properties) : properties_(properties) {}
  LossFunction(const LossFunction&) = delete;
  LossFunction& operator=(const LossFunction&) = delete;
  virtual ~LossFunction() = default;

  [[nodiscard]] const LossProperties& properties() const { return properties_; }

  /// Lets the loss reject its settings or these targets.
  virtual void check(const Vector& /*targets*/) const {}

  /// The weighted derivatives. Returns the weighted sum of the losses.
  virtual double differentiate(RowBlock rows, Matrix& scores) const = 0;
  /// The same for the `count` scores of one row, without the loss.
  virtual void differentiate_row(RowBlock row, double* scores, Index count) const;
  /// The weighted second derivatives.
  virtual void curve(RowBlock rows, Matrix& scores) const = 0;
  /// The proximal points; see `Loss`. Only the method of multipliers asks for them, and never of a smooth loss.
  virtual void prox(RowBlock /*rows*/, Matrix& /*scores*/, double /*step*/) const {}
  /// The least margin of any row along a direction in the scores; see `Loss`.
  [[nodiscard]] virtual double least_margin(RowBlock /*rows*/, const Matrix& /*direction*/) const { return -infinity; }

  /// For a coupled loss: the one on rows with these targets and positive weights.
  [[nodiscard]] virtual std::shared_ptr<const CoupledLoss> on_rows(const Matrix& /*targets*/,
                                                                   const Vector& /*weights*/) const {
    return nullptr;
  }

 private:
  LossProperties properties_;
};

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/losses/loss_function.ipp>
#endif
