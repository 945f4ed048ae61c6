#pragma once

#include <ridgeline/engine/loss_function.hpp>

namespace ridgeline::detail {

/// The parts of a problem as one loss, with a score for each. It serves a penalty that ties their coefficients
/// together. The targets of all `rows` for one part follow those for the last.
class JointLoss final : public LossFunction {
 public:
  JointLoss(std::shared_ptr<const LossFunction> one, Index rows)
      : LossFunction(one->properties()), one_(std::move(one)), rows_(rows) {}

  double differentiate(RowBlock rows, Matrix& scores) const override {
    double sum = 0;
    for_parts(rows, scores, [&](RowBlock own, Matrix& column) { sum += one_->differentiate(own, column); });
    return sum;
  }

  void curve(RowBlock rows, Matrix& scores) const override {
    for_parts(rows, scores, [&](RowBlock own, Matrix& column) { one_->curve(own, column); });
  }

  void prox(RowBlock rows, Matrix& scores, double step) const override {
    for_parts(rows, scores, [&](RowBlock own, Matrix& column) { one_->prox(own, column, step); });
  }

  [[nodiscard]] double least_margin(RowBlock rows, const Matrix& direction) const override {
    double least = infinity;
    for (Index k = 0; k < direction.cols(); ++k)
      least = std::min(least, one_->least_margin(of_part(rows, k), direction.col(k)));
    return least;
  }

 private:
  [[nodiscard]] RowBlock of_part(RowBlock rows, Index k) const {
    return {rows.first, rows.targets + k * rows_, rows.weights};
  }

  void for_parts(RowBlock rows, Matrix& scores, FunctionRef<void(RowBlock, Matrix&)> f) const {
    Matrix column;
    for (Index k = 0; k < scores.cols(); ++k) {
      column = scores.col(k);
      f(of_part(rows, k), column);
      scores.col(k) = column.col(0);
    }
  }

  std::shared_ptr<const LossFunction> one_;
  Index rows_;
};

}  // namespace ridgeline::detail
