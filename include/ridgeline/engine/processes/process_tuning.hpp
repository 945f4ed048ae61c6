#pragma once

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

/// Sets the parameters of `kernel`, and `noise`, to those of greatest evidence.
inline Report tune_process(ErasedKernel& kernel, double& noise, Bounds noise_bounds, const Observations& data,
                           int restarts, std::uint64_t seed, const IterationCallback& on_iteration) {
  // On data without noise the evidence rises until the matrix is singular. This share of its diagonal stops that.
  constexpr double nugget = 1e-12;
  const Index n = data.size();
  Parameters parameters = kernel->parameters(data.samples.features());
  const Index count = std::ssize(parameters.list);
  parameters.add_nonnegative("noise", noise, noise_bounds, Role::noise);
  check_kernel_memory(n);
  KernelFactor factor{large_matrix(n, n), {}};
  const auto prior_variance = [&] { return mean_prior_variance(kernel, data); };
  const auto evidence = [&](bool with_gradient) -> std::optional<EvidenceSlope> {
    if (prior_variance() == infinity) return std::nullopt;
    fill_lower(kernel, data.samples, factor.lower);
    for (Index i = 0; i < n; ++i) factor.lower(i, i) *= 1 + nugget;
    if (!factor.factor(row_noises(noise, data.weights))) return std::nullopt;
    if (with_gradient) return differentiate_evidence(kernel, count, noise, nugget, data, factor);
    return EvidenceSlope{factor.log_density(data.targets, factor.solve(data.targets)), {}, 0};
  };
  const TuningProblem problem = tuning_problem(parameters, data, prior_variance, evidence);
  Report report = Tuner(problem, on_iteration).run(restarts, seed);
  const double floor = nugget * prior_variance();
  check_nugget(report, floor, noise, problem.variance);
  if (!parameters.list.back().bounds.is_fixed() && floor < infinity)
    noise = std::min(noise + floor, noise_bounds.upper());
  return report;
}

/// Makes the report of a final fit tell of the tuning before it.
inline void note_tuning(Report& report, const Report& tuning) {
  if (tuning.status != Status::converged) report.status = tuning.status;
  report.iterations = tuning.iterations;
  report.optimality = tuning.optimality;
  report.solver = "LBFGS on the evidence";
}

inline void check_restarts(int restarts, bool tune, std::uint64_t seed) {
  check_at_least("restarts", restarts, 0);
  if (restarts > 0 && !tune) reject(at_setting("restarts"), " needs ", at_setting("tune"), " = true");
  check_seed(seed, restarts > 0, "restarts > 0");
}

}  // namespace ridgeline::detail
