#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/processes/centre_ridge.hpp>
#include <ridgeline/engine/processes/kernel_ridge.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline {

/// Kernel ridge regression: minimizes  sum_i s_i (y_i - f(x_i) - b)^2 + lambda |f|^2  over the kernel's functions.
///
///     auto model = ridgeline::KernelRidge{.kernel = ridgeline::GaussianKernel{.length_scale = 2}}.fit(X, y);
///
/// It takes O(n^3) time and one n x n matrix. With m `centers` it takes at most O(n m^2), and a few m x m matrices.
template <class Kernel = GaussianKernel>
struct KernelRidge {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  double lambda = 1;
  bool fit_intercept = false;
  /// If not zero, f is a sum of kernels at only this many rows, drawn at random.
  Eigen::Index centers = 0;
  std::uint64_t seed = 0;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] KernelRegressor<Kernel, detail::ResultOf<Data>, detail::outputs_of<Y>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    const detail::FitScope scope(options);
    auto data = detail::observe(detail::samples_of(X), y, options.weights);
    using Expansion = detail::KernelExpansion<Kernel, decltype(data.samples)>;
    check(data, options);
    if (centers > 0 && centers < data.size()) {
      auto chosen = detail::copy_samples(data.samples, detail::random_rows(data.size(), centers, seed));
      auto [alpha, intercept, report] =
          detail::CentreRidge(kernel, chosen, data, lambda, fit_intercept).solve(options.on_iteration);
      detail::warn_if_unfinished(report, options.warn);
      return detail::Access::make<decltype(fit(X, y))>(
          Expansion{kernel, std::move(chosen), std::move(alpha), std::move(intercept), std::move(report)});
    }
    detail::KernelRidgeSolution solution = solve(data, options);
    return detail::Access::make<decltype(fit(X, y))>(
        Expansion{kernel, std::move(data.samples), std::move(solution.alpha), solution.intercept, solution.report});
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
    check(data, options);
    if (centers > 0) reject("leave_one_out needs centers = 0: use cross_validate");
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
  void check(const auto& data, const FitOptions& options) const {
    using namespace detail;
    check_nonnegative("lambda", lambda);
    check_at_least("centers", centers, 0);
    check_seed(seed, centers > 0, "centers > 0");
    check_no_start_or_offset(options, "KernelRidge");
    check_kernel(kernel, features_of(data.samples));
  }

  template <class Samples>
  [[nodiscard]] detail::KernelRidgeSolution solve(const detail::Observations<Samples>& data,
                                                  const FitOptions& options) const {
    using namespace detail;
    KernelRidgeSolution solution(factor_kernel(kernel, data.samples, row_noises(lambda, data.weights)), data.targets,
                                 lambda, fit_intercept);
    warn_if_unfinished(solution.report, options.warn);
    return solution;
  }
};

}  // namespace ridgeline
