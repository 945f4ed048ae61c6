#pragma once

#include <ridgeline/engine/processes/process_tuning.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

namespace ridgeline::detail {

inline void check_process(const ErasedProcess& process, const Observations& data, const FitOptions& options) {
  check_nonnegative("noise", process.noise);
  check_bounds("noise", process.noise_bounds, process.tune || !process.noise.is_given);
  check_restarts(process.restarts, process.tune, process.seed);
  check_no_start_or_offset(options, "GaussianProcess");
  process.kernel.check(data.samples.features());
  check_kernel_memory(data.size());
}

/// The prior and the data, not yet solved.
inline OutputsPosterior prepare_process(ErasedKernel kernel, double noise, const PriorMean& mean, Observations data,
                                        const FitOptions& options) {
  Vector means = Vector::Zero(data.targets.cols());
  for (Index k = 0; mean.is_of_targets && k < means.size(); ++k) {
    means[k] = weighted_mean(data.targets.col(k), data.weights);
    data.targets.col(k).array() -= means[k];
  }
  mean.subtract_from(data.targets, data.samples);
  const Index with_weight = data.size();
  const Index given = std::max(with_weight, options.weights.size());
  if (noise == 0) data = without_repeats(kernel, data);
  const bool has_repeats = data.size() < with_weight;
  return {{std::move(kernel), noise, mean, std::move(data), given, has_repeats}, std::move(means)};
}

inline ProcessPosterior only_output(OutputsPosterior state) {
  state.shared.mean.constant += state.means[0];
  return std::move(state.shared);
}

RIDGELINE_INLINE OutputsPosterior fit_process_outputs(const ErasedProcess& process, Observations data,
                                                      const FitOptions& options) {
  check_process(process, data, options);
  ErasedKernel kernel = process.kernel;
  const bool is_noise_given = process.noise.is_given || process.noise_bounds.is_fixed();
  const OpenKernel open(kernel, data.samples, data.weights, !is_noise_given, process.tune);
  PriorMean mean = process.mean;
  if (open.is_open() && !mean.is_given) mean.is_of_targets = true;
  OutputsPosterior all = prepare_process(std::move(kernel), process.noise, mean, std::move(data), options);
  ProcessPosterior& state = all.shared;
  ProcessSearch search =
      process_search(open, state.noise, is_noise_given, process.noise_bounds, process.tune, state.data);
  search.restarts = process.restarts;
  search.seed = process.seed;
  const bool tunes = process.tune || open.is_open();
  const Report tuning = tunes ? tune_process(state.kernel, search, state.data, options.on_iteration) : Report();
  state.solve();
  if (tunes) note_tuning(state.report, tuning);
  state.report.settings = settings_of_process(open, search, mean);
  warn_if_unfinished(state.report, options.warn);
  return all;
}

RIDGELINE_INLINE ProcessPosterior fit_process(const ErasedProcess& process, Observations data,
                                              const FitOptions& options) {
  check_one_output(data.targets, "without fit_outputs, a Gaussian process has");
  return only_output(fit_process_outputs(process, std::move(data), options));
}

RIDGELINE_INLINE Evidence process_evidence(const ErasedProcess& process, Observations data, const FitOptions& options) {
  check_process(process, data, options);
  check_one_output(data.targets, "without fit_outputs, a Gaussian process has");
  const Observations residuals =
      prepare_process(process.kernel, process.noise, process.mean, std::move(data), options).shared.data;
  const Parameters parameters = process.kernel->parameters(residuals.samples.features());
  KernelFactor factor = factor_kernel(process.kernel, residuals.samples, row_noises(process.noise, residuals.weights));
  warn_if_unfinished(factor.judge(residuals.targets, factor.solve(residuals.targets)), options.warn);
  EvidenceSlope slope =
      differentiate_evidence(process.kernel, std::ssize(parameters.list), process.noise, 0, residuals, factor);
  Evidence result{slope.value, std::move(slope.gradient)};
  for (const Parameter& parameter : parameters.list) result.names.push_back(parameter.name);
  result.names.emplace_back("noise");
  return result;
}

RIDGELINE_INLINE Matrix draw_from_prior(const ErasedProcess& process, const Samples& samples, Index count,
                                        std::uint64_t seed) {
  process.kernel.check(samples.features());
  const Vector centre = process.mean.at(samples);
  return draw_normal(centre, kernel_root(kernel_matrix(process.kernel, samples, 3), least_variance).root, count, seed);
}

}  // namespace ridgeline::detail
