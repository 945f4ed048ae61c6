#pragma once

#include <ridgeline/solvers/problem/row_loss.hpp>

namespace ridgeline::detail {

/// The parts of a problem as one loss, with a score for each. It serves a penalty that ties their coefficients
/// together.
class JointLoss final : public LossFunction {
 public:
  /// `Y` has a row for each row of the problem.
  JointLoss(std::shared_ptr<const LossFunction> one, const Matrix& Y, const std::vector<TargetCoding>& parts)
      : LossFunction(one->properties()), one_(std::move(one)) {
    for (const TargetCoding& coding : parts) targets_.push_back(coding(Y));
  }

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
    return {rows.first, targets_[k].data() + rows.first, rows.weights};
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
  std::vector<Vector> targets_;
};

}  // namespace ridgeline::detail
