#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline {

template <class Kernel>
struct KernelRidge;

namespace detail {

KernelExpansion fit_kernel_ridge(KernelRidge<ErasedKernel> ridge, Observations data, const FitOptions& options);

/// For `all` samples, of which `data` has those with weight.
Matrix predict_left_out(KernelRidge<ErasedKernel> ridge, const Samples& all, const Observations& data,
                        const FitOptions& options);

}  // namespace detail

/// Kernel ridge regression: minimizes  sum_i s_i (y_i - f(x_i) - b)^2 + lambda |f|^2  over the kernel's functions.
///
///     auto model = ridgeline::KernelRidge{.kernel = ridgeline::GaussianKernel{.length_scale = 2}}.fit(X, y);
///
/// It takes O(n^3) time and one n x n matrix. With m `centers` it takes at most O(n m^2), and a few m x m matrices.
template <class Kernel = GaussianKernel>
struct KernelRidge {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// If this or the kernel's length is left out, what is missing is chosen by the leave-one-out error.
  FromData<double> lambda = detail::left_out(1.0);
  /// Left out, it is false where those two are given, and else true.
  FromData<bool> fit_intercept = detail::left_out(false);
  /// If not zero, f is a sum of kernels at only this many rows, drawn at random.
  Eigen::Index centers = 0;
  std::uint64_t seed = 0;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] KernelRegressor<Kernel, detail::ResultOf<Data>, detail::outputs_of<Y>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    return Access::make<decltype(fit(X, y))>(
        fit_kernel_ridge(erased<Data>(), observe(samples_of(X), y, options.weights), options));
  }

  /// For each row, the prediction of the model fitted on all the others. It costs two fits, not n. Settings that are
  /// left out are chosen once, on all rows; `cross_validate` chooses them in each fold.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] Eigen::Matrix<detail::ResultOf<Data>, Eigen::Dynamic, detail::outputs_of<Y>> leave_one_out(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    const Samples all = samples_of(X);
    return as_result<decltype(leave_one_out(X, y))>(
        predict_left_out(erased<Data>(), all, observe(all, y, options.weights), options));
  }

 private:
  template <class Data>
  [[nodiscard]] KernelRidge<detail::ErasedKernel> erased() const {
    return {by_name, detail::erased_kernel<detail::ItemOf<Data>>(kernel), lambda, fit_intercept, centers, seed};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/kernel_ridge.ipp>
#endif
