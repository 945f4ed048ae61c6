#pragma once

// The settings that kernel ridge leaves out. The evidence of the matching Gaussian process gives the ratios of the
// lengths, which the leave-one-out error alone would overfit. That error then decides their size, and lambda.

#include <ridgeline/engine/processes/kernel_ridge_solution.hpp>
#include <ridgeline/engine/processes/process_tuning.hpp>

namespace ridgeline::detail {

/// Those of a `KernelRidge`.
struct RidgeSettings {
  ErasedKernel& kernel;
  FromData<double>& lambda;
  FromData<bool>& fit_intercept;
};

/// A sample of the rows whose targets each have the variance 1, or the mean square 1 if there is no intercept.
inline Observations standardized_sample(const Observations& data, bool has_intercept) {
  constexpr Index most_rows = 1000;
  Observations sample = data.size() > most_rows ? data.select(random_rows(data.size(), most_rows, 0)) : data;
  for (auto y : sample.targets.colwise()) {
    if (has_intercept) y.array() -= weighted_mean(y, sample.weights);
    if (const double size = y.stableNorm(); size > 0) y *= std::sqrt(static_cast<double>(y.size())) / size;
  }
  return sample;
}

/// Sets the kernel's open parameters. Returns the process's noise, as a lambda for that kernel.
inline double tune_as_process(const RidgeSettings& ridge, const OpenKernel& open, Observations sample,
                              const IterationCallback& on_iteration) {
  double noise = 1;
  sample.targets *= std::sqrt(mean_prior_variance(ridge.kernel, sample));
  const ProcessSearch search = process_search(open, noise, false, {}, false, sample);
  std::vector<std::pair<double*, double>> amplitudes;
  for (const Parameter& one : search.parameters.list) {
    if (one.role == Role::amplitude) amplitudes.emplace_back(one.value, *one.value);
  }
  tune_process(ridge.kernel, search, sample, on_iteration);
  // Another variance would change what a given lambda means.
  for (const auto& [place, before] : amplitudes) *place = ridge.lambda.is_given ? before : *place;
  return noise;
}

/// Multiplies and divides each of the `factors` in turn while that lowers the `error`, in ever smaller steps.
inline void pattern_search(const std::vector<std::function<void(double)>>& factors, FunctionRef<double()> error) {
  constexpr double least_gain = 1e-3;
  constexpr int most_steps = 12;
  double best = error();
  for (const double size : {4.0, 2.0, std::numbers::sqrt2}) {
    for (const auto& multiply : factors) {
      for (const double step : {size, 1 / size}) {
        int steps = 0;
        for (; steps < most_steps && !Heartbeat::is_refused(); ++steps) {
          multiply(step);
          const double tried = error();
          if (!(tried < (1 - least_gain) * best)) {
            multiply(1 / step);
            break;
          }
          best = tried;
        }
        if (steps > 0) break;
      }
    }
  }
}

/// Gives every setting a value. The report has those that were left out, and tells whether the user cancelled.
inline Report settle_kernel_ridge(const RidgeSettings& ridge, const Observations& data,
                                  const IterationCallback& on_iteration) {
  const OpenKernel open(ridge.kernel, data.samples, data.weights, !ridge.lambda.is_given, false);
  if (!ridge.fit_intercept.is_given) ridge.fit_intercept.value = open.is_open();
  const Latch latch(on_iteration);
  if (open.is_open()) {
    if (data.size() == 1)
      reject("one row cannot show a kernel's scales: give its length_scale and ", at_setting("lambda"));
    const Observations sample = standardized_sample(data, ridge.fit_intercept);
    const auto error = [&] {
      KernelRidgeSolution solution(
          factor_kernel(ridge.kernel, sample.samples, row_noises(ridge.lambda, sample.weights)), sample.targets,
          ridge.lambda, ridge.fit_intercept);
      if (solution.report.status != Status::converged) return infinity;
      return sample.weights.dot(solution.leave_one_out_residuals().rowwise().squaredNorm());
    };
    const double noise = tune_as_process(ridge, open, sample, latch.callback());
    std::vector<std::function<void(double)>> factors;
    if (!ridge.lambda.is_given) {
      ridge.lambda.value = noise;
      factors.emplace_back([&](double step) { ridge.lambda.value *= step; });
    }
    if (open.lacks_length()) {
      factors.emplace_back([&](double step) {
        for (const Parameter& one : open.parameters().list)
          *one.value *= one.role == Role::length && !one.is_given ? std::sqrt(step) : 1.0;
      });
    }
    if (!latch.is_refused()) pattern_search(factors, error);
  }
  const char* source = "by the evidence and the leave-one-out error";
  Report report{.status = latch.is_refused() ? Status::cancelled : Status::converged,
                .settings = open.settings(source)};
  for (UsedSetting& used : report.settings) {
    if (ridge.lambda.is_given && used.name.ends_with("variance")) used.source = "assumed";
  }
  if (!ridge.lambda.is_given) report.settings.push_back({.name = "lambda", .values = {ridge.lambda}, .source = source});
  if (!ridge.fit_intercept.is_given)
    report.settings.push_back(
        {.name = "fit_intercept", .word = ridge.fit_intercept ? "true" : "false", .source = "assumed"});
  return report;
}

}  // namespace ridgeline::detail
