#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/kernel_regressor.hpp>
#include <ridgeline/solvers/bayes/kernel_ridge.hpp>

namespace ridgeline {

/// Kernel ridge regression: minimizes  sum_i s_i (y_i - f(x_i) - b)^2 + lambda |f|^2  over the kernel's functions.
///
///     auto model = ridgeline::KernelRidge{.kernel = ridgeline::GaussianKernel{.length_scale = 2}}.fit(X, y);
///
/// It takes O(n^3) time and one n x n matrix. For more rows than that allows, see `Nystrom`.
template <class Kernel = GaussianKernel>
struct KernelRidge {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  double lambda = 1;
  bool fit_intercept = false;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] KernelRegressor<Kernel, detail::ResultOf<Data>, detail::outputs_of<Y>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    const detail::FitScope scope(options);
    auto data = detail::observe(detail::samples_of(X), y, options.weights);
    detail::KernelRidgeSolution solution = solve(data, options);
    return detail::Access::make<decltype(fit(X, y))>(detail::KernelExpansion<Kernel, decltype(data.samples)>{
        kernel, std::move(data.samples), std::move(solution.alpha), solution.intercept, solution.report});
  }

  /// For each row, the prediction of the model fitted on all the others. It costs two fits, not n.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] Eigen::Matrix<detail::ResultOf<Data>, Eigen::Dynamic, detail::outputs_of<Y>> leave_one_out(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    const auto all = samples_of(X);
    const auto data = observe(all, y, options.weights);
    if (data.size() < 2) reject("leave-one-out needs at least two rows with weight");
    KernelRidgeSolution solution = solve(data, options);
    // A row of weight zero is left out as it is.
    Matrix values =
        data.size() == std::ssize(all) ? data.targets : kernel_times(kernel, all, data.samples, solution.alpha);
    const Matrix residuals = solution.leave_one_out_residuals();
    for (Index k = 0; k < values.cols(); ++k) {
      values.col(k).array() += solution.intercept[k];
      for (Index i = 0; i < data.size(); ++i) values(data.rows[i], k) = data.targets(i, k) - residuals(i, k);
    }
    return as_result<decltype(leave_one_out(X, y))>(values);
  }

 private:
  template <class Samples>
  [[nodiscard]] detail::KernelRidgeSolution solve(const detail::Observations<Samples>& data,
                                                  const FitOptions& options) const {
    using namespace detail;
    check_nonnegative("lambda", lambda);
    check_no_start_or_offset(options, "KernelRidge");
    check_kernel(kernel, features_of(data.samples));
    KernelRidgeSolution solution(factor_kernel(kernel, data.samples, row_noises(lambda, data.weights)), data.targets,
                                 lambda, fit_intercept);
    warn_if_unfinished(solution.report, options.warn);
    return solution;
  }
};

}  // namespace ridgeline
