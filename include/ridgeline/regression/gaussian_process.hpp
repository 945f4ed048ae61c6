#pragma once

#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/gaussian_process_regressor.hpp>
#include <ridgeline/solvers/bayes/process_tuning.hpp>

namespace ridgeline {

/// As a Gaussian process's `mean`: the weighted mean of the targets that it is fitted on. Updates keep that value.
struct TargetMean {};

/// A log evidence, and its derivatives by the logarithms of the named parameters.
struct Evidence {
  double value = 0;
  Eigen::VectorXd gradient{};
  std::vector<std::string> names{};
};

/// Gaussian process regression: y_i = f(x_i) plus noise of variance `noise / s_i`, with f drawn from GP(mean, kernel).
///
///     auto gp = ridgeline::GaussianProcess{.kernel = ridgeline::MaternKernel{}, .tune = true}.fit(X, y);
///     auto [mean, variance] = gp.predict_marginal(X_new);
///
/// It takes O(n^3) time and one n x n matrix.
template <class Kernel = GaussianKernel, class Mean = double>
struct GaussianProcess {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  /// A variance. With zero the posterior passes through the targets, and tuning leaves it zero.
  double noise = 1e-2;
  Bounds noise_bounds{};
  /// A number, `TargetMean{}`, or a function of a sample.
  Mean mean{};
  /// Whether to maximize the evidence over the kernel's parameters and the noise.
  bool tune = false;
  /// The number of further climbs, from random values.
  int restarts = 0;
  std::uint64_t seed = 0;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] GaussianProcessRegressor<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    auto state = prepare(X, y, options);
    Report tuning;
    if (tune)
      tuning = tune_process(state.kernel, state.noise, noise_bounds, state.data, restarts, seed, options.on_iteration);
    state.factor = factor_kernel(state.kernel, state.data.samples, row_noises(state.noise, state.data.weights));
    state.solve();
    if (tune) {
      if (tuning.status != Status::converged) state.report.status = tuning.status;
      state.report.iterations = tuning.iterations;
      state.report.optimality = tuning.optimality;
      state.report.solver = "LBFGS on the evidence";
    }
    warn_if_unfinished(state.report, options.warn);
    return Access::make<decltype(fit(X, y))>(std::move(state));
  }

  /// At these settings as they stand. The parameters are the kernel's, fixed or not, and then the noise.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] Evidence evidence(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    auto state = prepare(X, y, options);
    Evidence result;
    for (const Parameter& parameter : parameters_of(state.kernel, features_of(state.data.samples)).list) {
      result.names.push_back(parameter.name);
    }
    state.factor = factor_kernel(kernel, state.data.samples, row_noises(noise, state.data.weights));
    state.solve();
    warn_if_unfinished(state.report, options.warn);
    EvidenceSlope slope = differentiate_evidence(kernel, std::ssize(result.names), noise, 0, state.data, state.factor);
    result.value = slope.value;
    result.gradient = std::move(slope.gradient);
    result.names.emplace_back("noise");
    return result;
  }

  /// Draws of f at the samples of `X` before any data, one in each column.
  template <KernelInput Data>
  [[nodiscard]] Eigen::MatrixX<detail::ResultOf<Data>> sample_prior(const Data& X, Eigen::Index count,
                                                                    std::uint64_t draw_seed = 0) const {
    using namespace detail;
    static_assert(!std::same_as<Mean, TargetMean>, "the prior has no targets to take the mean of");
    const auto samples = samples_of(X);
    check_kernel(kernel, features_of(samples));
    Vector centre = Vector::Zero(std::ssize(samples));
    prior_mean<ItemOf<Data>>(0).add_to(centre, 1, samples);
    const Matrix root = kernel_root(kernel_matrix(kernel, samples, 3), least_variance).root;
    return as_result<Eigen::MatrixX<ResultOf<Data>>>(draw_normal(centre, root, count, draw_seed));
  }

 private:
  template <class Item>
  [[nodiscard]] detail::PriorMean<Item> prior_mean(double of_targets) const {
    if constexpr (std::is_arithmetic_v<Mean>) {
      return {.constant = static_cast<double>(mean)};
    } else if constexpr (std::same_as<Mean, TargetMean>) {
      return {.constant = of_targets};
    } else {
      return {.function = mean};
    }
  }

  template <KernelInput Data, Targets Y>
  [[nodiscard]] detail::ProcessPosterior<Kernel, detail::ItemOf<Data>> prepare(const Data& X, const Y& y,
                                                                               const FitOptions& options) const {
    using namespace detail;
    check_nonnegative("noise", noise);
    check_bounds("noise", noise_bounds, tune);
    check_at_least("restarts", restarts, 0);
    if (restarts > 0 && !tune) reject("restarts needs tune = true");
    check_seed(seed, restarts > 0, "restarts > 0");
    check_no_start_or_offset(options, "GaussianProcess");
    auto data = observe(samples_of(X), y, options.weights);
    check_one_output(data.targets, "a Gaussian process has");
    check_kernel(kernel, features_of(data.samples));
    check_kernel_memory(data.size());
    auto prior = prior_mean<ItemOf<Data>>(weighted_mean(data.targets, data.weights));
    prior.add_to(data.targets, -1, data.samples);
    if (noise == 0) data = without_repeats(kernel, std::move(data));
    return {kernel, noise, std::move(prior), std::move(data), {}};
  }
};

}  // namespace ridgeline
