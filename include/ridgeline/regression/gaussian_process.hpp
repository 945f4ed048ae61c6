#pragma once

#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/gaussian_process_outputs.hpp>

namespace ridgeline {

/// A log evidence, and its derivatives by the logarithms of the named parameters.
struct Evidence {
  double value = 0;
  Eigen::VectorXd gradient{};
  std::vector<std::string> names{};
};

template <class Kernel, class Mean>
struct GaussianProcess;

namespace detail {

using ErasedProcess = GaussianProcess<ErasedKernel, PriorMean>;

ProcessPosterior fit_process(const ErasedProcess& process, Observations data, const FitOptions& options);
OutputsPosterior fit_process_outputs(const ErasedProcess& process, Observations data, const FitOptions& options);
Evidence process_evidence(const ErasedProcess& process, Observations data, const FitOptions& options);
Matrix draw_from_prior(const ErasedProcess& process, const Samples& samples, Index count, std::uint64_t seed);

}  // namespace detail

/// Gaussian process regression: y_i = f(x_i) plus noise of variance `noise / s_i`, with f drawn from GP(mean, kernel).
///
///     auto gp = ridgeline::GaussianProcess{.kernel = ridgeline::MaternKernel{}}.fit(X, y);
///     auto [mean, variance] = gp.predict_marginal(X_new);
///
/// With the kernel's length and the noise both given, the kernel's variance is 1 and the mean 0 unless you say
/// otherwise. Else the mean is the targets', and all that is left out maximizes the evidence, with a length for each
/// column.
///
/// It takes O(n^3) time and one n x n matrix. For more rows than that allows, see `SparseGaussianProcess`.
template <class Kernel = GaussianKernel, class Mean = ConstantMean>
struct GaussianProcess {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// A variance. With zero the posterior passes through the targets, and tuning leaves it zero.
  FromData<double> noise = detail::left_out(1e-2);
  Bounds noise_bounds{};
  /// A number, `TargetMean{}`, or a function of a sample.
  Mean mean{};
  /// Whether to maximize the evidence over the kernel's parameters and the noise, even where they are given.
  bool tune = false;
  /// The number of further climbs, from random values.
  int restarts = 0;
  std::uint64_t seed = 0;

  static void list_settings(auto& self, auto& list) {
    list("kernel", self.kernel)("noise", self.noise)("noise_bounds", self.noise_bounds)("mean", self.mean);
    list("tune", self.tune)("restarts", self.restarts)("seed", self.seed);
  }

  template <KernelInput Data, Targets Y>
  [[nodiscard]] GaussianProcessRegressor<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    return Access::make<decltype(fit(X, y))>(
        fit_process(erased<Data>(), observe(samples_of(X), y, options.weights), options));
  }

  /// For a column of `Y` an output. They share the kernel, the noise and one factorization, and are tuned together.
  template <KernelInput Data, Targets Outputs>
  [[nodiscard]] GaussianProcessOutputs<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit_outputs(
      const Data& X, const Outputs& Y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    return Access::make<decltype(fit_outputs(X, Y))>(
        fit_process_outputs(erased<Data>(), observe(samples_of(X), Y, options.weights), options));
  }

  /// At these settings as they stand. The parameters are the kernel's, fixed or not, and then the noise.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] Evidence evidence(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    return process_evidence(erased<Data>(), observe(samples_of(X), y, options.weights), options);
  }

  /// Draws of f at the samples of `X` before any data, one in each column.
  template <KernelInput Data>
  [[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> sample_prior(const Data& X, Eigen::Index count,
                                                                    std::uint64_t draw_seed = 0) const {
    using namespace detail;
    static_assert(!std::same_as<Mean, TargetMean>, "the prior has no targets to take the mean of");
    return as_result<Eigen::MatrixX<ResultOf<Data>>>(draw_from_prior(erased<Data>(), samples_of(X), count, draw_seed));
  }

 private:
  template <class Data, class Item = detail::ItemOf<Data>>
  [[nodiscard]] detail::ErasedProcess erased() const {
    using namespace detail;
    return {by_name, erased_kernel<Item>(kernel), noise, noise_bounds, prior_mean_of<Item>(mean), tune, restarts, seed};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/gaussian_process.ipp>
#endif
