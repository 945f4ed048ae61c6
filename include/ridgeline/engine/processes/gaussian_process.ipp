#pragma once

#include <ridgeline/engine/processes/process_tuning.hpp>
#include <ridgeline/models/linear_posterior.hpp>
#include <ridgeline/regression/gaussian_process.hpp>

namespace ridgeline::detail {

/// The prior and the data, checked and not yet solved.
inline OutputsPosterior prepare_process(const ErasedProcess& process, Observations data, const FitOptions& options) {
  check_nonnegative("noise", process.noise);
  check_bounds("noise", process.noise_bounds, process.tune);
  check_restarts(process.restarts, process.tune, process.seed);
  check_no_start_or_offset(options, "GaussianProcess");
  process.kernel.check(data.samples.features());
  check_kernel_memory(data.size());
  Vector means = Vector::Zero(data.targets.cols());
  for (Index k = 0; process.mean.is_of_targets && k < means.size(); ++k) {
    means[k] = weighted_mean(data.targets.col(k), data.weights);
    data.targets.col(k).array() -= means[k];
  }
  process.mean.subtract_from(data.targets, data.samples);
  const Index with_weight = data.size();
  const Index given = std::max(with_weight, options.weights.size());
  if (process.noise == 0) data = without_repeats(process.kernel, data);
  const bool has_repeats = data.size() < with_weight;
  return {{process.kernel, process.noise, process.mean, std::move(data), given, has_repeats}, std::move(means)};
}

inline ProcessPosterior only_output(OutputsPosterior state) {
  check_one_output(state.shared.data.targets, "without fit_outputs, a Gaussian process has");
  state.shared.mean.constant += state.means[0];
  return std::move(state.shared);
}

inline void tune_and_solve(const ErasedProcess& process, ProcessPosterior& state, const FitOptions& options) {
  Report tuning;
  if (process.tune)
    tuning = tune_process(state.kernel, state.noise, process.noise_bounds, state.data, process.restarts, process.seed,
                          options.on_iteration);
  state.solve();
  if (process.tune) note_tuning(state.report, tuning);
  warn_if_unfinished(state.report, options.warn);
}

RIDGELINE_INLINE ProcessPosterior fit_process(const ErasedProcess& process, Observations data,
                                              const FitOptions& options) {
  ProcessPosterior state = only_output(prepare_process(process, std::move(data), options));
  tune_and_solve(process, state, options);
  return state;
}

RIDGELINE_INLINE OutputsPosterior fit_process_outputs(const ErasedProcess& process, Observations data,
                                                      const FitOptions& options) {
  OutputsPosterior state = prepare_process(process, std::move(data), options);
  tune_and_solve(process, state.shared, options);
  return state;
}

RIDGELINE_INLINE Evidence process_evidence(const ErasedProcess& process, Observations data, const FitOptions& options) {
  const Observations residuals = only_output(prepare_process(process, std::move(data), options)).data;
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
