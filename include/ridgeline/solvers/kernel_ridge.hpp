#pragma once

#include <ridgeline/kernels/kernel_factor.hpp>

namespace ridgeline::detail {

/// Solves A alpha + intercept = y, where A = K + lambda / weights. With an intercept, alpha also sums to zero.
class KernelRidgeSolution {
 public:
  KernelRidgeSolution(KernelFactor factor, Matrix Y, double lambda, bool fit_intercept)
      : intercept(zeros(Y.cols())), factor_(std::move(factor)) {
    if (fit_intercept) toward_ones_ = factor_.solve(to_matrix(filled(Y.rows(), 1), Y.rows()));
    // The second round removes what the first left of a large offset.
    for (int round = 0; fit_intercept && round < 2; ++round) {
      for (Index k = 0; k < Y.cols(); ++k) {
        const double shift = round == 0 ? Y(0, k) : dot(toward_ones_, column(Y, k)) / sum_of(toward_ones_);
        add_constant(column(Y, k), -shift);
        intercept[k] += shift;
      }
    }
    alpha = factor_.solve(Y);
    report = factor_.judge(Y, alpha);
    report.objective = lambda > 0 ? lambda * quadratic_form(alpha, Y) : 0.0;
  }

  /// Row i's is alpha_i over entry (i, i) of the map from y to alpha. It uses up the factor.
  template <OnDemand = {}>
  [[nodiscard]] Matrix leave_one_out_residuals() {
    invert_factor(factor_.lower);
    Vector diagonal = diagonal_of_inverse(factor_.lower);
    if (toward_ones_.size() > 0) add_scaled(diagonal, -1 / sum_of(toward_ones_), product(toward_ones_, toward_ones_));
    Matrix residuals = alpha;
    for (Index at = 0; at < residuals.size(); ++at) residuals(at) /= diagonal[at % diagonal.size()];
    return residuals;
  }

  Matrix alpha;
  Vector intercept;
  Report report;

 private:
  KernelFactor factor_;
  Matrix toward_ones_;  // A^-1 1
};

}  // namespace ridgeline::detail
