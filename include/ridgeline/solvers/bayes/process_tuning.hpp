#pragma once

#include <ridgeline/solvers/bayes/tuner.hpp>

namespace ridgeline::detail {

/// The weighted mean of `values`.
inline double weighted_mean(const Vector& values, const Vector& weights) { return values.dot(weights) / weights.sum(); }

/// Sets the parameters of `kernel`, and `noise`, to those of greatest evidence.
template <class Kernel, class Samples>
Report tune_process(Kernel& kernel, double& noise, Bounds noise_bounds, const Observations<Samples>& data, int restarts,
                    std::uint64_t seed, const IterationCallback& on_iteration) {
  // On data without noise the evidence rises until the matrix is singular. This share of its diagonal stops that.
  constexpr double nugget = 1e-12;
  const Index n = data.size();
  Parameters parameters = parameters_of(kernel, features_of(data.samples));
  const Index count = std::ssize(parameters.list);
  parameters.add_nonnegative("noise", noise, noise_bounds, Role::noise);
  check_kernel_memory(n);
  KernelFactor factor{large_matrix(n, n), {}};
  const auto prior_variance = [&] {
    try {
      return weighted_mean(kernel_diagonal(kernel, data.samples, {0, n}), data.weights);
    } catch (const InvalidArgument&) {  // it overflows here; the final fit reports a kernel that does so everywhere
      return infinity;
    }
  };
  const auto evidence = [&](bool with_gradient) -> std::optional<EvidenceSlope> {
    if (prior_variance() == infinity) return std::nullopt;
    fill_lower(kernel, data.samples, factor.lower);
    for (Index i = 0; i < n; ++i) factor.lower(i, i) *= 1 + nugget;
    if (!factor.factor(row_noises(noise, data.weights))) return std::nullopt;
    if (with_gradient) return differentiate_evidence(kernel, count, noise, nugget, data, factor);
    return EvidenceSlope{factor.log_density(data.targets, factor.solve(data.targets)), {}, 0};
  };
  const Vector centred = data.targets.array() - weighted_mean(data.targets, data.weights);
  TuningProblem problem{parameters.list,
                        n,
                        weighted_mean(data.targets.cwiseAbs2(), data.weights),
                        weighted_mean(centred.cwiseAbs2(), data.weights),
                        Vector::Zero(1),
                        0,
                        prior_variance,
                        evidence};
  if constexpr (std::same_as<Samples, Points>) {
    problem.deviations = deviations(data.samples, data.weights);
    for (Index i = 0; i < n; ++i) problem.squared_norm += data.samples[i].squared_norm() / static_cast<double>(n);
  }
  Report report = Tuner(problem, on_iteration).run(restarts, seed);
  const double floor = nugget * prior_variance();
  // Targets far from the prior mean make the nugget pass for noise.
  if (report.status == Status::converged && floor > noise && problem.variance > 0 && floor > 1e-4 * problem.variance) {
    report.status = Status::stalled;
  }
  if (!parameters.list.back().bounds.is_fixed() && floor < infinity)
    noise = std::min(noise + floor, noise_bounds.upper());
  return report;
}

}  // namespace ridgeline::detail
