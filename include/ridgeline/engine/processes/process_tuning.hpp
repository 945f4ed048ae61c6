#pragma once

#include <ridgeline/engine/kernels/open_kernel.hpp>
#include <ridgeline/engine/process_posterior.hpp>
#include <ridgeline/engine/processes/row_sample.hpp>
#include <ridgeline/engine/processes/tuner.hpp>

namespace ridgeline::detail {

/// The weighted mean of `values`.
inline double weighted_mean(const Vector& values, const Vector& weights) { return values.dot(weights) / weights.sum(); }

/// The mean of k(x, x), or infinity if it overflows. The final fit reports a kernel that does so everywhere.
inline double mean_prior_variance(const ErasedKernel& kernel, const Observations& data) {
  try {
    return weighted_mean(kernel_diagonal(kernel, data.samples, {0, data.size()}), data.weights);
  } catch (const InvalidArgument&) {
    return infinity;
  }
}

/// The problem of tuning on `data`. The two functions must outlive it.
inline TuningProblem tuning_problem(const Parameters& parameters, const Observations& data,
                                    FunctionRef<double()> prior_variance,
                                    FunctionRef<std::optional<EvidenceSlope>(bool)> evidence) {
  TuningProblem problem{parameters.list, data.size(), 0, 0, Vector::Zero(1), 0, prior_variance, evidence};
  const auto outputs = static_cast<double>(data.targets.cols());
  for (const auto& y : data.targets.colwise()) {
    problem.mean_square += weighted_mean(y.cwiseAbs2(), data.weights) / outputs;
    problem.variance += weighted_mean((y.array() - weighted_mean(y, data.weights)).square(), data.weights) / outputs;
  }
  if (data.samples.are_rows()) {
    problem.deviations = deviations(data.samples.points(), data.weights);
    for (Index i = 0; i < data.size(); ++i)
      problem.squared_norm += data.samples.points()[i].squared_norm() / static_cast<double>(data.size());
  }
  return problem;
}

/// Targets far from the prior mean need so large a kernel that its `nugget`, or its rounding, can pass for noise.
inline void check_nugget(Report& report, double nugget, double noise, double variance) {
  if (report.status == Status::converged && nugget > noise && variance > 0 && nugget > 1e-4 * variance)
    report.status = Status::stalled;
}

/// What a regression's evidence is maximized over.
struct ProcessSearch {
  Parameters parameters;  ///< the kernel's, and last the noise
  /// If not zero, a search on few rows is followed to a sample of at most this many.
  Index most_rows = 0;
  int restarts = 0;
  std::uint64_t seed = 0;

  [[nodiscard]] const Parameter& noise() const { return parameters.list.back(); }
};

/// Over what is left out, and with `tune` over the rest too. `noise` must outlive the search.
inline ProcessSearch process_search(const OpenKernel& open, double& noise, bool is_noise_given, Bounds noise_bounds,
                                    bool tune, const Observations& data) {
  constexpr Index enough_rows = 1500;  // more would take minutes, and barely change the result
  ProcessSearch search{open.parameters(), !open.is_open() ? 0 : tune ? data.size() : enough_rows};
  search.parameters.add_nonnegative("noise", noise, tune || !is_noise_given ? noise_bounds : Bounds::fixed(),
                                    Role::noise);
  search.parameters.list.back().is_given = is_noise_given;
  if (open.is_open() && data.size() == 1)
    reject("one row cannot show a kernel's scales: give its ", at_setting("length_scale"), " and the noise or lambda");
  // On exact data the evidence rises until the kernel matrix is singular. A default stops well before.
  constexpr double least_noise = 1e-6;  // of the targets' variance
  if (Bounds& bounds = search.parameters.list.back().bounds; !tune && is_unbounded(bounds)) {
    const Vector y = data.targets.col(0);
    const double variance = weighted_mean((y.array() - weighted_mean(y, data.weights)).square(), data.weights);
    bounds = {least_noise * variance * data.weights.mean(), infinity};
  }
  return search;
}

/// Sets the search's parameters, which are those of `kernel` and a noise, to those of greatest evidence.
inline Report tune_process(const ErasedKernel& kernel, const ProcessSearch& search, const Observations& all,
                           const IterationCallback& on_iteration) {
  // On data without noise the evidence rises until the matrix is singular. This share of its diagonal stops that.
  constexpr double nugget = 1e-12;
  constexpr Index few_rows = 400;
  const Parameters& parameters = search.parameters;
  const Index count = std::ssize(parameters.list) - 1;
  double& noise = *search.noise().value;
  const bool is_staged = search.most_rows > 0 && all.size() > 2 * few_rows;
  const Indices order = is_staged ? random_rows(all.size(), search.most_rows, 0) : identity_order(all.size());
  Observations data;
  KernelFactor factor;
  const auto take = [&](Index rows) {
    data = all.select({order.begin(), order.begin() + (2 * rows > std::ssize(order) ? std::ssize(order) : rows)});
    check_kernel_memory(data.size());
    factor = {large_matrix(data.size(), data.size()), {}};
    return data.size();
  };
  take(is_staged ? few_rows : all.size());
  const auto prior_variance = [&] { return mean_prior_variance(kernel, data); };
  const auto evidence = [&](bool with_gradient) -> std::optional<EvidenceSlope> {
    if (prior_variance() == infinity) return std::nullopt;
    fill_lower(kernel, data.samples, factor.lower);
    for (Index i = 0; i < data.size(); ++i) factor.lower(i, i) *= 1 + nugget;
    if (!factor.factor(row_noises(noise, data.weights))) return std::nullopt;
    if (with_gradient) return differentiate_evidence(kernel, count, noise, nugget, data, factor);
    return EvidenceSlope{factor.log_density(data.targets, factor.solve(data.targets)), {}, 0};
  };
  TuningProblem problem = tuning_problem(parameters, data, prior_variance, evidence);
  if (is_staged) problem.widen = [&] { return data.size() < std::ssize(order) ? take(3 * data.size()) : 0; };
  Report report = Tuner(problem, on_iteration).run(search.restarts, search.seed);
  const double floor = nugget * prior_variance();
  check_nugget(report, floor, noise, problem.variance);
  if (!search.noise().bounds.is_fixed() && floor < infinity)
    noise = std::min(noise + floor, search.noise().bounds.upper());
  return report;
}

/// Makes the report of a final fit tell of the tuning before it.
inline void note_tuning(Report& report, const Report& tuning) {
  if (tuning.status != Status::converged) report.status = tuning.status;
  report.iterations = tuning.iterations;
  report.optimality = tuning.optimality;
  report.solver = "LBFGS on the evidence";
}

/// All that a regression's fit estimated or assumed.
inline std::vector<UsedSetting> settings_of_process(const OpenKernel& open, const ProcessSearch& search,
                                                    const PriorMean& mean) {
  std::vector<UsedSetting> used = open.settings("by the evidence");
  if (!search.noise().bounds.is_fixed())
    used.push_back({.name = "noise", .values = {*search.noise().value}, .source = "by the evidence"});
  if (!mean.is_given && mean.is_of_targets)
    used.push_back({.name = "mean", .word = "the mean of y", .source = "estimated"});
  if (!mean.is_given && !mean.is_of_targets) used.push_back({.name = "mean", .values = {0}, .source = "assumed"});
  return used;
}

inline void check_restarts(int restarts, bool tune, std::uint64_t seed) {
  check_at_least("restarts", restarts, 0);
  if (restarts > 0 && !tune) reject(at_setting("restarts"), " needs ", at_setting("tune"), " = true");
  check_seed(seed, restarts > 0, "restarts > 0");
}

}  // namespace ridgeline::detail
