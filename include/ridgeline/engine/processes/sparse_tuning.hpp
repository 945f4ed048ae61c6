#pragma once

#include <ridgeline/engine/processes/inducing_points.hpp>
#include <ridgeline/engine/processes/process_tuning.hpp>
#include <ridgeline/engine/processes/sparse_process.hpp>

namespace ridgeline::detail {

/// The rows to sample for `count` inducing points: the candidates, and the rows of the first stages of tuning.
inline Index sample_size_for(Index count) { return std::max<Index>(4 * count, 2048); }

/// Maximizes the bound, in stages that leave few steps for the costly last one:
///
/// 1. Search widely, with a few points on a small sample of the rows.
/// 2. Choose all `count` points under the kernel found, and climb on the whole `sample`.
/// 3. Climb on all `rows` of the `source`.
///
/// If `points` has any they are the user's, and stay; else it receives those chosen.
inline Report tune_sparse_process(ErasedKernel& kernel, double& noise, Bounds noise_bounds, Samples& points,
                                  Index count, const Observations& sample, const KernelSource& source, Index rows,
                                  const IterationCallback& on_iteration) {
  constexpr Index few_points = 256;
  Parameters parameters = kernel->parameters(sample.samples.features());
  const Index of_kernel = std::ssize(parameters.list);
  parameters.add("noise", noise, noise_bounds, Role::noise);
  const auto first = [&](Index size) { return identity_order(std::min(size, sample.size())); };
  const Observations first_rows = sample.select(first(sample_size_for(0)));
  const bool are_given = points.size() > 0;
  Samples in_use =
      are_given && points.size() <= few_points ? points : sample.samples.select(first(std::min(count, few_points)));
  KernelSource stage = source_of(first_rows);

  const auto prior_variance = [&] { return mean_prior_variance(kernel, first_rows); };
  const auto evidence = [&](bool with_gradient) -> std::optional<EvidenceSlope> {
    KernelBasis basis(kernel, in_use);
    if (!(prior_variance() < 1e100 * noise) || !basis.factor(basis.nugget)) return std::nullopt;
    const SparsePosterior posterior(kernel, basis, noise, stage);
    return with_gradient ? posterior.slope(in_use, of_kernel) : EvidenceSlope{posterior.bound(), {}, 0};
  };
  const auto choose_points = [&] {
    Indices chosen = choose_by_variance(kernel, sample.samples, count);
    // A few may explain all under this kernel, but the climb may go on to one with more detail.
    const Index wanted = std::min(count, sample.size());
    for (Index i = 0; std::ssize(chosen) < wanted; ++i) {
      if (std::ranges::find(chosen, i) == chosen.end()) chosen.push_back(i);
    }
    return sample.samples.select(chosen);
  };
  TuningProblem problem = tuning_problem(parameters, first_rows, prior_variance, evidence);
  if (problem.mean_square == 0) {  // the few targets that are not zero were not sampled
    Matrix sums = Matrix::Zero(2, 1);
    source.feed([&](const KernelRows& some) {
      sums += as_column({some.weights.dot(some.targets.col(0).cwiseAbs2()), some.weights.sum()});
    });
    sums = source.combine(sums, by_sum);
    problem.mean_square = problem.variance = sums(0) / sums(1);
  }
  int stages_done = 0;
  problem.widen = [&]() -> Index {
    if (++stages_done == 1) in_use = points = are_given ? points : choose_points();
    if (stages_done == 1 && rows < 2 * sample.size()) ++stages_done;
    stage = stages_done == 1 ? source_of(sample) : source;
    return stages_done == 1 ? sample.size() : stages_done == 2 ? rows : 0;
  };
  Report report = Tuner(problem, on_iteration).run(0, 0);
  check_nugget(report, KernelBasis::nugget * prior_variance(), noise, problem.variance);
  return report;
}

}  // namespace ridgeline::detail
