#pragma once

#include <ridgeline/engine/processes/centre_ridge.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>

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

inline void check_kernel_ridge(const KernelRidge<ErasedKernel>& ridge, Index features, const FitOptions& options) {
  check_nonnegative("lambda", ridge.lambda);
  check_at_least("centers", ridge.centers, 0);
  check_seed(ridge.seed, ridge.centers > 0, "centers > 0");
  check_no_start_or_offset(options, "KernelRidge");
  ridge.kernel.check(features);
}

inline KernelRidgeSolution solve_kernel_ridge(const KernelRidge<ErasedKernel>& ridge, const Observations& data,
                                              const FitOptions& options) {
  KernelRidgeSolution solution(factor_kernel(ridge.kernel, data.samples, row_noises(ridge.lambda, data.weights)),
                               data.targets, ridge.lambda, ridge.fit_intercept);
  warn_if_unfinished(solution.report, options.warn);
  return solution;
}

RIDGELINE_INLINE KernelExpansion fit_kernel_ridge(KernelRidge<ErasedKernel> ridge, Observations data,
                                                  const FitOptions& options) {
  check_kernel_ridge(ridge, data.samples.features(), options);
  if (ridge.centers > 0 && ridge.centers < data.size()) {
    Samples chosen = data.samples.select(random_rows(data.size(), ridge.centers, ridge.seed));
    auto [alpha, intercept, report] =
        CentreRidge(ridge.kernel, chosen, data, ridge.lambda, ridge.fit_intercept).solve(options.on_iteration);
    warn_if_unfinished(report, options.warn);
    return {std::move(ridge.kernel), std::move(chosen), std::move(alpha), std::move(intercept), std::move(report)};
  }
  KernelRidgeSolution solution = solve_kernel_ridge(ridge, data, options);
  return {std::move(ridge.kernel), std::move(data.samples), std::move(solution.alpha), solution.intercept,
          solution.report};
}

RIDGELINE_INLINE Matrix predict_left_out(const KernelRidge<ErasedKernel>& ridge, const Samples& all,
                                         const Observations& data, const FitOptions& options) {
  if (data.size() < 2) reject("leave-one-out needs at least two rows with weight");
  check_kernel_ridge(ridge, all.features(), options);
  if (ridge.centers > 0) reject("leave_one_out needs ", at_setting("centers"), " = 0: use cross_validate");
  KernelRidgeSolution solution = solve_kernel_ridge(ridge, data, options);
  // A row of weight zero is left out as it is.
  Matrix values =
      data.size() == all.size() ? data.targets : kernel_times(ridge.kernel, all, data.samples, solution.alpha);
  const Matrix residuals = solution.leave_one_out_residuals();
  for (Index k = 0; k < values.cols(); ++k) {
    values.col(k).array() += solution.intercept[k];
    for (Index i = 0; i < data.size(); ++i) values(data.rows[i], k) = data.targets(i, k) - residuals(i, k);
  }
  return values;
}

}  // namespace ridgeline::detail
