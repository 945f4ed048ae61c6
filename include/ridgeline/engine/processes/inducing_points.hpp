#pragma once

#include <ridgeline/engine/kernels/kernel_matrix.hpp>
#include <ridgeline/engine/processes/kernel_basis.hpp>

namespace ridgeline::detail {

/// Up to `count` of the `pool`, each with nearly the greatest variance given those before it (Burt, Rasmussen and van
/// der Wilk, 2020). It ends early if no variance is left but rounding. This is Cholesky with pivoting, in rounds: the
/// leading candidates compete among themselves for as long as no other could be much better, and then one matrix
/// product brings all the rest up to date.
inline Indices choose_by_variance(const ErasedKernel& kernel, const Samples& pool, Index count) {
  constexpr Index most_leaders = 128;
  constexpr double nearly = 0.8;
  const Range all{0, pool.size()};
  count = std::min(count, all.size);
  check_memory("the choice of inducing points", all.size, count);
  Matrix root = large_matrix(all.size, count);
  Vector left = kernel_diagonal(kernel, pool, all);
  const double rounding = 1e-13 * left.maxCoeff();
  Indices chosen;
  while (std::ssize(chosen) < count && left.maxCoeff() > rounding) {
    const Range known{0, std::ssize(chosen)};
    Indices leaders = identity_order(all.size);
    std::ranges::sort(leaders, {}, [&](Index i) { return std::pair(-left[i], i); });
    const double others = all.size > most_leaders ? left[leaders[most_leaders]] : 0.0;
    leaders.resize(std::min(all.size, most_leaders));
    const Matrix explained = root(leaders, Eigen::seqN(0, known.size));
    Matrix covariance = kernel_matrix(kernel, pool.select(leaders));
    subtract_product(covariance, 0, 0, rows_in(explained), rows_in(explained));
    auto [corner, places] = pivoted_cholesky(covariance, std::max(rounding, nearly * others));
    left[leaders[0]] = places.empty() ? 0.0 : left[leaders[0]];
    places.resize(std::min(std::ssize(places), count - known.size));
    if (places.empty()) continue;

    for (const Index place : places) chosen.push_back(leaders[place]);
    const Indices winners(chosen.begin() + known.size, chosen.end());
    Matrix fresh = kernel_strip(kernel, pool, all, pool.select(winners));
    fresh -= parallel_products(panel(root, all, known), rows_in(gather_rows(explained, places)));
    solve_all_rows(corner(places, Eigen::seqN(0, fresh.cols())), fresh);
    root.middleCols(known.size, fresh.cols()) = fresh;
    left -= fresh.rowwise().squaredNorm();
    for (const Index i : winners) left[i] = 0;
  }
  if (chosen.empty()) chosen.push_back(0);
  return chosen;
}

/// The `sample`, and then those of all `rows` that are most unlike it: a region too rare to be sampled still needs its
/// points. It takes one pass, in which a few points stand for the sample.
inline Samples with_rare_rows(const ErasedKernel& kernel, const Observations& sample, const KernelSource& source,
                              Index rows, Index count) {
  constexpr Index few_points = 64;
  Samples pool = sample.samples;
  if (rows <= sample.size()) return pool;
  const Samples few = pool.select(choose_by_variance(kernel, pool, few_points));
  KernelBasis basis(kernel, few);
  basis.factor_or_reject(KernelBasis::nugget);
  const auto shares_explained = [&](const KernelRows& some) {
    Vector shares(some.weights.size());
    parallel_blocks(shares.size(), KernelBasis::block, few.size() * kernel_cost, [&](Range block) {
      Matrix V;
      basis.fill(some, block, true, V);
      const Vector prior = kernel_diagonal(kernel, some.samples, block);
      for (Index i = 0; i < block.size; ++i) {
        const double explained = V.row(i).head(few.size()).squaredNorm() / some.weights[block.first + i];
        shares[block.first + i] = prior[i] > 0 ? explained / prior[i] : 1.0;
      }
    });
    return shares;
  };
  const double least = shares_explained({sample.samples, sample.targets, sample.weights}).minCoeff();
  const double rare = std::min(std::max(least, 1e-6), 1 - 1e-6);
  RowSample rarest(count, 0);
  source.feed([&](const KernelRows& some) {
    const Vector shares = shares_explained(some);
    if (some.samples.are_rows()) return rarest.add(some, (shares.array() < rare).select(shares, 1.0));
    Indices found = positive_entries(rare - shares.array());  // a list comes in one piece
    std::ranges::sort(found, {}, [&](Index i) { return std::pair(shares[i], i); });
    found.resize(std::min(std::ssize(found), count));
    pool.append(some.samples.select(found));
  });
  if (const Observations found = rarest.take(source); found.size() > 0) pool.append(found.samples);
  return pool;
}

inline Samples choose_inducing_points(const ErasedKernel& kernel, const Observations& sample,
                                      const KernelSource& source, Index rows, Index count) {
  const Samples pool = with_rare_rows(kernel, sample, source, rows, count);
  return pool.select(choose_by_variance(kernel, pool, count));
}

}  // namespace ridgeline::detail
