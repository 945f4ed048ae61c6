#pragma once

#include <ridgeline/engine/kernels/kernel_factor.hpp>

namespace ridgeline::detail {

/// Solves A alpha + intercept = y, where A = K + lambda / weights. With an intercept, alpha also sums to zero.
class KernelRidgeSolution {
 public:
  KernelRidgeSolution(KernelFactor factor, Matrix Y, double lambda, bool fit_intercept)
      : intercept(Vector::Zero(Y.cols())), factor_(std::move(factor)) {
    if (fit_intercept) toward_ones_ = factor_.solve(Matrix::Ones(Y.rows(), 1));
    // The second round removes what the first left of a large offset.
    for (int round = 0; fit_intercept && round < 2; ++round) {
      for (Index k = 0; k < Y.cols(); ++k) {
        const double shift = round == 0 ? Y(0, k) : toward_ones_.dot(Y.col(k)) / toward_ones_.sum();
        Y.col(k).array() -= shift;
        intercept[k] += shift;
      }
    }
    alpha = factor_.solve(Y);
    report = factor_.judge(Y, alpha);
    report.objective = lambda > 0 ? lambda * quadratic_form(alpha, Y) : 0.0;
  }

  /// Row i's is alpha_i over entry (i, i) of the map from y to alpha. It uses up the factor.
  [[nodiscard]] Matrix leave_one_out_residuals() {
    invert_factor(factor_.lower);
    Vector diagonal = diagonal_of_inverse(factor_.lower);
    if (toward_ones_.size() > 0) diagonal -= 1 / toward_ones_.sum() * toward_ones_.cwiseAbs2();
    return alpha.array().colwise() / diagonal.array();
  }

  Matrix alpha;
  Vector intercept;
  Report report;

 private:
  KernelFactor factor_;
  Vector toward_ones_;  // A^-1 1
};

}  // namespace ridgeline::detail
