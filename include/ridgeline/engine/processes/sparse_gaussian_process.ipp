#pragma once

#include <ridgeline/engine/processes/sparse_tuning.hpp>
#include <ridgeline/regression/sparse_gaussian_process.hpp>

namespace ridgeline::detail {

inline void check_sparse_process(const ErasedSparseProcess& process, const FitOptions& options) {
  const InducingPoints& inducing = Access::state(process.inducing);
  check_positive("noise", process.noise);
  check_bounds("noise", process.noise_bounds, process.tune || !process.noise.is_given);
  if (inducing.count < 1)
    reject(at_setting("inducing", "the number of inducing points"), " must be >= 1, got ", inducing.count);
  check_seed(process.seed, process.tune || inducing.given.size() == 0, "a number as inducing, or tune = true");
  check_no_start_or_offset(options, "SparseGaussianProcess");
}

inline void check_one_kernel(const Parameters& parameters, const KernelSource& source) {
  Matrix own(std::ssize(parameters.list), 1);
  for (Index j = 0; j < own.size(); ++j) own(j) = *parameters.list[j].value;
  if (own.size() > 0 && source.combine(own, by_max) != -source.combine(-own, by_max))
    reject("the ranks differ in the ", at_setting("kernel"));
}

/// On the `rows` of the source. The inducing points are chosen, and tuning starts, on a `sample` of them.
inline ProcessPosterior solve_sparse_process(const ErasedSparseProcess& process, const KernelSource& source, Index rows,
                                             double target_mean, Observations sample, const FitOptions& options) {
  const InducingPoints& inducing = Access::state(process.inducing);
  ProcessPosterior state{process.kernel, process.noise, process.mean, {inducing.given}};
  Samples& points = state.data.samples;
  const bool is_noise_given = process.noise.is_given || process.noise_bounds.is_fixed();
  const OpenKernel open(state.kernel, sample.samples, sample.weights, !is_noise_given, process.tune);
  if (open.is_open() && !state.mean.is_given) state.mean.is_of_targets = true;
  if (state.mean.is_of_targets) state.mean.constant = target_mean;
  state.mean.subtract_from(sample.targets, sample.samples);
  const auto feed_residuals = [&](KernelSource::Use use) {
    source.feed([&](const KernelRows& some) {
      Matrix residuals = some.targets;
      state.mean.subtract_from(residuals, some.samples);
      use({some.samples, residuals, some.weights});
    });
  };
  const KernelSource residuals{feed_residuals, source.combine};
  const ProcessSearch search =
      process_search(open, state.noise, is_noise_given, process.noise_bounds, process.tune, sample);
  const bool tunes = process.tune || open.is_open();
  Report tuning;
  if (tunes)
    tuning = tune_sparse_process(state.kernel, search, points, inducing.count, sample, residuals, rows,
                                 options.on_iteration);
  if (points.size() == 0) points = choose_inducing_points(state.kernel, sample, residuals, rows, inducing.count);
  KernelBasis basis(state.kernel, points);
  basis.factor_or_reject();
  const SparsePosterior posterior(state.kernel, basis, state.noise, residuals);
  state.set_factor(basis.factored());
  state.precision_root = posterior.precision_root();
  state.alpha = posterior.alpha();
  state.report = posterior.report();
  if (tunes) note_tuning(state.report, tuning);
  state.report.settings = settings_of_process(open, search, state.mean);
  warn_if_unfinished(state.report, options.warn);
  return state;
}

RIDGELINE_INLINE ProcessPosterior fit_sparse_process(const ErasedSparseProcess& process, const KernelSource& source,
                                                     const FitOptions& options) {
  check_sparse_process(process, options);
  const auto& [count, given] = Access::state(process.inducing);
  RowSample sampler(sample_size_for(std::min<Index>(count, 1 << 28)), process.seed);
  Matrix sums = Matrix::Zero(3, 1);
  source.feed([&](const KernelRows& rows) {
    sampler.add(rows);
    sums += as_column(
        {static_cast<double>(rows.weights.size()), rows.weights.sum(), rows.weights.dot(rows.targets.col(0))});
  });
  sums = source.combine(sums, by_sum);
  Observations sample = sampler.take(source);
  if (sample.size() == 0) reject("X is empty: it has no rows with weight");
  check_one_kernel(process.kernel->parameters(sample.samples.features()), source);
  if (given.size() > 0 && given.features() != sample.samples.features())
    reject(at_setting("inducing"), " has ", given.features(), " columns but X has ", sample.samples.features());
  return solve_sparse_process(process, source, static_cast<Index>(sums(0)), sums(2) / sums(1), std::move(sample),
                              options);
}

RIDGELINE_INLINE ProcessPosterior fit_sparse_process(const ErasedSparseProcess& process, const Observations& data,
                                                     const FitOptions& options) {
  check_one_output(data.targets, "a Gaussian process has");
  if (data.samples.are_rows()) return fit_sparse_process(process, source_of(data), options);
  check_sparse_process(process, options);
  const auto& [count, given] = Access::state(process.inducing);
  if (given.size() > 0) reject(at_setting("inducing"), " is a matrix, but X is a list: give a number");
  return solve_sparse_process(process, source_of(data), data.size(), weighted_mean(data.targets, data.weights),
                              data.select(random_rows(data.size(), sample_size_for(count), process.seed)), options);
}

RIDGELINE_INLINE std::vector<double> shared_settings(const ErasedSparseProcess& process) {
  const auto& [count, given] = Access::state(process.inducing);
  std::vector<double> numbers = given.are_rows() ? given.points().lines().value : std::vector<double>();
  numbers.insert(numbers.end(), {process.noise.is_given ? process.noise.value : -1.0, static_cast<double>(count),
                                 process.tune ? 1.0 : 0.0, static_cast<double>(process.seed), process.mean.constant});
  return numbers;
}

}  // namespace ridgeline::detail
