#pragma once

#include <ridgeline/engine/processes/process_tuning.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/gaussian_process_outputs.hpp>

namespace ridgeline {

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
/// It takes O(n^3) time and one n x n matrix. For more rows than that allows, see `SparseGaussianProcess`.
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
    const detail::FitScope scope(options);
    return detail::Access::make<decltype(fit(X, y))>(solved(prepare_one(X, y, options), options));
  }

  /// For a column of `Y` an output. They share the kernel, the noise and one factorization, and are tuned together.
  template <KernelInput Data, Targets Outputs>
  [[nodiscard]] GaussianProcessOutputs<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit_outputs(
      const Data& X, const Outputs& Y, const FitOptions& options = {}) const {
    const detail::FitScope scope(options);
    auto state = prepare(X, Y, options);
    state.shared = solved(std::move(state.shared), options);
    return detail::Access::make<decltype(fit_outputs(X, Y))>(std::move(state));
  }

  /// At these settings as they stand. The parameters are the kernel's, fixed or not, and then the noise.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] Evidence evidence(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    auto state = prepare_one(X, y, options);
    Evidence result;
    for (const Parameter& parameter : parameters_of(state.kernel, features_of(state.data.samples)).list) {
      result.names.push_back(parameter.name);
    }
    KernelFactor factor = factor_kernel(kernel, state.data.samples, row_noises(noise, state.data.weights));
    warn_if_unfinished(factor.judge(state.data.targets, factor.solve(state.data.targets)), options.warn);
    EvidenceSlope slope = differentiate_evidence(kernel, std::ssize(result.names), noise, 0, state.data, factor);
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
    prior_mean_of<ItemOf<Data>>(mean, 0).add_to(centre, 1, samples);
    const Matrix root = kernel_root(kernel_matrix(kernel, samples, 3), least_variance).root;
    return as_result<Eigen::MatrixX<ResultOf<Data>>>(draw_normal(centre, root, count, draw_seed));
  }

 private:
  template <KernelInput Data, Targets Y>
  [[nodiscard]] detail::OutputsPosterior<Kernel, detail::ItemOf<Data>> prepare(const Data& X, const Y& y,
                                                                               const FitOptions& options) const {
    using namespace detail;
    check_nonnegative("noise", noise);
    check_bounds("noise", noise_bounds, tune);
    check_restarts(restarts, tune, seed);
    check_no_start_or_offset(options, "GaussianProcess");
    auto samples = samples_of(X);
    const Index given = std::ssize(samples);
    auto data = observe(std::move(samples), y, options.weights);
    check_kernel(kernel, features_of(data.samples));
    check_kernel_memory(data.size());
    auto prior = prior_mean_of<ItemOf<Data>>(mean, 0);
    Vector means = Vector::Zero(data.targets.cols());
    for (Index k = 0; k < means.size(); ++k) {
      if (std::same_as<Mean, TargetMean>) means[k] = weighted_mean(data.targets.col(k), data.weights);
      data.targets.col(k).array() -= means[k];
      prior.add_to(data.targets.col(k), -1, data.samples);
    }
    const Index with_weight = data.size();
    if (noise == 0) data = without_repeats(kernel, std::move(data));
    const bool has_repeats = data.size() < with_weight;
    return {{kernel, noise, std::move(prior), std::move(data), given, has_repeats}, std::move(means)};
  }

  [[nodiscard]] auto prepare_one(const auto& X, const auto& y, const FitOptions& options) const {
    auto state = prepare(X, y, options);
    detail::check_one_output(state.shared.data.targets, "without fit_outputs, a Gaussian process has");
    state.shared.mean.constant += state.means[0];
    return std::move(state.shared);
  }

  template <class State>
  [[nodiscard]] State solved(State state, const FitOptions& options) const {
    using namespace detail;
    Report tuning;
    if (tune)
      tuning = tune_process(state.kernel, state.noise, noise_bounds, state.data, restarts, seed, options.on_iteration);
    state.solve(factor_kernel(state.kernel, state.data.samples, row_noises(state.noise, state.data.weights)));
    if (tune) note_tuning(state.report, tuning);
    warn_if_unfinished(state.report, options.warn);
    return state;
  }
};

}  // namespace ridgeline
