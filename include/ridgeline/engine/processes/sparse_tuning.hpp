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
/// The `parameters` end with the noise. If `points` has any they are the user's, and stay; else it receives those
/// chosen.
inline Report maximize_bound(const ErasedKernel& kernel, const Parameters& parameters, Samples& points, Index count,
                             const Observations& sample, const KernelSource& source, Index rows,
                             const IterationCallback& on_iteration) {
  constexpr Index few_points = 256;
  const Index of_kernel = std::ssize(parameters.list) - 1;
  const double& noise = *parameters.list.back().value;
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
    const Samples pool = with_rare_rows(kernel, sample, source, rows, count);
    Indices chosen = choose_by_variance(kernel, pool, count);
    // A few may explain all under this kernel, but the climb may go on to one with more detail.
    const Index wanted = std::min(count, sample.size());
    for (Index i = 0; std::ssize(chosen) < wanted; ++i) {
      if (std::ranges::find(chosen, i) == chosen.end()) chosen.push_back(i);
    }
    return pool.select(chosen);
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

/// Where the points cannot explain all of the function, the bound charges for what they miss, and so favours too smooth
/// a kernel. So the exact process is tuned too, on some of the sample, and that stands if it fits all rows better.
/// With over a thousand points, one step on the bound costs more than all of that, and it is tried first.
inline Report tune_sparse_process(const ErasedKernel& kernel, ProcessSearch search, Samples& points, Index count,
                                  const Observations& sample, const KernelSource& source, Index rows,
                                  const IterationCallback& on_iteration) {
  const std::vector<Parameter>& list = search.parameters.list;
  const auto values = [&] {
    std::vector<double> all;
    all.reserve(list.size());
    for (const Parameter& one : list) all.push_back(*one.value);
    return all;
  };
  const auto set = [&](const std::vector<double>& all) {
    for (std::size_t at = 0; at < all.size(); ++at) *list[at].value = all[at];
  };
  const auto fit_with = [&](const Samples& some) {
    KernelBasis basis(kernel, some);
    basis.factor_or_reject(KernelBasis::nugget);
    return SparsePosterior(kernel, basis, *search.noise().value, source).shortfall();
  };
  const std::vector<double> start = values();
  search.most_rows = sample_size_for(0);
  if (2 * std::max(count, points.size()) > search.most_rows) {
    Report exact = tune_process(kernel, search, sample, on_iteration);
    if (exact.status == Status::converged || exact.status == Status::cancelled) return exact;
    set(start);
  }
  const Samples given = points;
  Report by_bound = maximize_bound(kernel, search.parameters, points, count, sample, source, rows, on_iteration);
  if (by_bound.status == Status::cancelled || points.size() == 0) return by_bound;
  const SparsePosterior::Shortfall of_bound = fit_with(points);
  constexpr double tight = 0.05;  // of the residuals
  if (of_bound.missed < tight * of_bound.residuals) return by_bound;

  const std::vector<double> found = values();
  set(start);
  Report exact = tune_process(kernel, search, sample, on_iteration);
  const Samples others = given.size() > 0 ? given : choose_inducing_points(kernel, sample, source, rows, count);
  if (exact.status == Status::converged && fit_with(others).residuals < (1 - tight) * of_bound.residuals) {
    points = others;
    return exact;
  }
  set(found);
  if (exact.status == Status::cancelled) by_bound.status = exact.status;
  return by_bound;
}

}  // namespace ridgeline::detail
