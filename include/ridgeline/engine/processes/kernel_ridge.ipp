#pragma once

#include <ridgeline/engine/processes/centre_ridge.hpp>
#include <ridgeline/engine/processes/kernel_ridge_choice.hpp>
#include <ridgeline/regression/kernel_ridge.hpp>

namespace ridgeline::detail {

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

inline void note_choice(Report& report, const Report& choice) {
  report.settings = choice.settings;
  if (choice.status == Status::cancelled) report.status = choice.status;
}

RIDGELINE_INLINE KernelExpansion fit_kernel_ridge(KernelRidge<ErasedKernel> ridge, Observations data,
                                                  const FitOptions& options) {
  check_kernel_ridge(ridge, data.samples.features(), options);
  const Report choice =
      settle_kernel_ridge({ridge.kernel, ridge.lambda, ridge.fit_intercept}, data, options.on_iteration);
  if (ridge.centers > 0 && ridge.centers < data.size()) {
    Samples chosen = data.samples.select(random_rows(data.size(), ridge.centers, ridge.seed));
    auto [alpha, intercept, report] =
        CentreRidge(ridge.kernel, chosen, data, ridge.lambda, ridge.fit_intercept).solve(options.on_iteration);
    note_choice(report, choice);
    warn_if_unfinished(report, options.warn);
    return {std::move(ridge.kernel), std::move(chosen), std::move(alpha), std::move(intercept), std::move(report)};
  }
  KernelRidgeSolution solution = solve_kernel_ridge(ridge, data, options);
  note_choice(solution.report, choice);
  return {std::move(ridge.kernel), std::move(data.samples), std::move(solution.alpha), solution.intercept,
          solution.report};
}

RIDGELINE_INLINE Matrix predict_left_out(KernelRidge<ErasedKernel> ridge, const Samples& all, const Observations& data,
                                         const FitOptions& options) {
  if (data.size() < 2) reject("leave-one-out needs at least two rows with weight");
  check_kernel_ridge(ridge, all.features(), options);
  if (ridge.centers > 0) reject("leave_one_out needs ", at_setting("centers"), " = 0: use cross_validate");
  settle_kernel_ridge({ridge.kernel, ridge.lambda, ridge.fit_intercept}, data, options.on_iteration);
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
