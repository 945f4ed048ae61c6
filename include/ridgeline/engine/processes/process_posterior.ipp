#pragma once

#include <ridgeline/engine/kernels/kernel_factor.hpp>
#include <ridgeline/engine/process_posterior.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Vector PriorMean::at(const Samples& samples) const {
  Vector values(samples.size());
  for (Index i = 0; i < values.size(); ++i) {
    values[i] = function ? function(samples, i) : constant;
    if (!std::isfinite(values[i])) reject("the ", at_setting("mean"), " is ", values[i], " at sample ", i);
  }
  return values;
}

RIDGELINE_INLINE void PriorMean::subtract_from(Matrix& targets, const Samples& samples) const {
  const Vector values = at(samples);
  for (Index k = 0; k < targets.cols(); ++k) targets.col(k) -= values;
}

RIDGELINE_INLINE const KernelFactor& ProcessPosterior::factor() const { return lazy_factor->get(); }

RIDGELINE_INLINE void ProcessPosterior::set_factor(KernelFactor factored) {
  lazy_factor = std::make_shared<const Lazy<KernelFactor>>(std::in_place, std::move(factored));
}

RIDGELINE_INLINE void ProcessPosterior::put_off_factor() {
  lazy_factor = std::make_shared<const Lazy<KernelFactor>>(
      [own = kernel, samples = data.samples, added = row_noises(noise, data.weights)] {
        return factor_kernel(own, samples, added);
      });
}

RIDGELINE_INLINE void ProcessPosterior::solve() {
  solve(factor_kernel(kernel, data.samples, row_noises(noise, data.weights)));
}

RIDGELINE_INLINE void ProcessPosterior::solve(KernelFactor factored) {
  set_factor(std::move(factored));
  alpha = factor().solve(data.targets);
  report = factor().judge(data.targets, alpha);
  report.objective = -factor().log_density(data.targets, alpha);
}

RIDGELINE_INLINE Matrix ProcessPosterior::mean_at(const Samples& queries, const Vector& shifts) const {
  check_features(queries.features(), data.samples.features());
  Matrix values = kernel_times(kernel, queries, data.samples, alpha);
  const Vector prior = mean.at(queries);
  for (Index k = 0; k < values.cols(); ++k)
    values.col(k).array() += prior.array() + (shifts.size() > 0 ? shifts[k] : 0.0);
  return values;
}

RIDGELINE_INLINE double ProcessPosterior::mean_at(const Line& x) const {
  return kernel_dot(kernel, data.samples, x, alpha) + mean.constant;
}

/// V = K(some, data) L'^-1, whose V V' is the covariance that the data explains. Also adds the data's term to `mean`.
inline Matrix explained_root(const ProcessPosterior& process, const Samples& queries, Range some, Vector& mean) {
  Matrix V = kernel_strip(process.kernel, queries, some, process.data.samples);
  mean.segment(some.first, some.size) += V * process.alpha.col(0);
  solve_rows(process.factor().lower, 0, V, {0, some.size}, {0, V.cols()});
  return V;
}

RIDGELINE_INLINE Marginal<double> ProcessPosterior::marginal(const Samples& queries, Noise added) const {
  check_features(queries.features(), data.samples.features());
  Marginal<double> result{mean.at(queries), Vector(queries.size())};
  const Index n = factor().size();
  parallel_blocks(queries.size(), inverse_tile, n * (n + kernel_cost), [&](Range some) {
    Matrix V = explained_root(*this, queries, some, result.mean);
    Vector left = kernel_diagonal(kernel, queries, some);
    for (Index j = 0; j < n; ++j) left -= V.col(j).cwiseAbs2();
    if (precision_root.size() > 0) {  // the values at inducing points are not known exactly, which gives some back
      solve_all_rows(precision_root, V);
      left = left.cwiseMax(0.0) + V.rowwise().squaredNorm();
    }
    for (Index i = 0; i < some.size; ++i)
      result.variance[some.first + i] = std::max(left[i], 0.0) + (added == Noise::included ? noise : 0.0);
  });
  return result;
}

RIDGELINE_INLINE Joint<double> ProcessPosterior::joint(const Samples& queries, Noise added) const {
  check_features(queries.features(), data.samples.features());
  const Index m = queries.size();
  const Index n = factor().size();
  check_memory("the joint covariance", m, m, 3 + static_cast<double>(n) / static_cast<double>(std::max<Index>(m, 1)));
  Vector means = mean.at(queries);
  Matrix covariance = large_matrix(m, m);
  Matrix V = large_matrix(m, n);
  parallel_blocks(m, inverse_tile, n * n, [&](Range some) {
    V.middleRows(some.first, some.size) = explained_root(*this, queries, some, means);
  });
  fill_lower(kernel, queries, covariance);
  const auto add_products = [&](double sign) {
    for_lower_tiles(m, inverse_tile, [&](Index, Range rows, Range cols) {
      add_product(&covariance(rows.first, cols.first), m, sign, panel(V, rows, {0, n}), panel(V, cols, {0, n}));
    });
  };
  add_products(-1);
  if (precision_root.size() > 0) {
    solve_all_rows(precision_root, V);
    add_products(1);
  }
  symmetrize(covariance);
  for (Index i = 0; i < m; ++i)
    covariance(i, i) = std::max(covariance(i, i), 0.0) + (added == Noise::included ? noise : 0.0);
  return {std::move(means), std::move(covariance)};
}

RIDGELINE_INLINE Matrix ProcessPosterior::draws(const Samples& queries, Index count, std::uint64_t seed,
                                                Noise added) const {
  const auto [means, covariance] = joint(queries, added);
  const double scale = kernel_diagonal(kernel, queries, {0, queries.size()}).lpNorm<Eigen::Infinity>();
  return draw_normal(means, pivoted_cholesky(covariance, least_variance * scale).root, count, seed);
}

RIDGELINE_INLINE PosteriorGradient ProcessPosterior::gradient(const Samples& one) const {
  if (mean.function)
    reject("gradient needs a constant ", at_setting("mean"), ": a function of yours has no derivative");
  check_features(one.features(), data.samples.features());
  const SamplePairs pairs{data.samples, {0, factor().size()}, one, {0, 1}};
  Vector weights = kernel->checked_values(pairs);  // and then their multiples that the data explains
  solve_lower(factor().lower, weights);
  if (precision_root.size() > 0) {
    Vector unexplained = weights;
    solve_cholesky(precision_root, unexplained);
    weights -= unexplained;
  }
  solve_upper(factor().lower, weights);
  PosteriorGradient result{Vector::Zero(one.features()), Vector::Zero(one.features())};
  kernel->add_slope(pairs, alpha, result.mean);
  kernel->add_slope(pairs, -2 * weights, result.variance);
  kernel->add_slope({one, {0, 1}, one, {0, 1}}, Matrix::Constant(1, 1, 2), result.variance);
  if (!result.mean.allFinite() || !result.variance.allFinite()) reject("the gradient at x overflows");
  return result;
}

RIDGELINE_INLINE ProcessPosterior ProcessPosterior::updated(Observations more, const FitOptions& options) const {
  check_no_start_or_offset(options, "an update");
  check_one_output(more.targets, "a Gaussian process has");
  mean.subtract_from(more.targets, more.samples);
  ProcessPosterior grown = *this;
  grown.is_updated = true;
  grown.given += std::max(more.size(), options.weights.size());  // rows of weight zero count
  Observations& all = grown.data;
  all.append(more);
  if (noise == 0) all = without_repeats(kernel, all, data.size());
  grown.has_repeats = has_repeats || all.size() < data.size() + more.size();
  for (Index i = data.size(); i < all.size(); ++i) all.rows[i] += given;
  if (all.size() > data.size()) {
    grown.solve(extend_factor(factor(), kernel, all.samples, row_noises(noise, all.weights)));
    warn_if_unfinished(grown.report, options.warn);
  }
  return grown;
}

RIDGELINE_INLINE ProcessPosterior ProcessPosterior::without(Indices rows) const {
  if (has_repeats)
    reject("without needs ", at_setting("noise"), " > 0 where inputs repeat, as only one of each is kept");
  std::ranges::sort(rows);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (rows[k] < 0 || rows[k] >= given) reject("there is no ", at_row(rows[k]), " among the model's ", given);
    if (k > 0 && rows[k] == rows[k - 1]) reject(at_row(rows[k]), " is listed twice");
  }
  Indices kept;
  for (Index i = 0; i < data.size(); ++i) {
    if (!std::ranges::binary_search(rows, data.rows[i])) kept.push_back(i);
  }
  if (kept.empty()) reject("without would leave no rows");
  ProcessPosterior shrunk{kernel, noise, mean, data.select(kept), given - std::ssize(rows)};
  for (Index& row : shrunk.data.rows) row -= std::ranges::lower_bound(rows, row) - rows.begin();
  const double largest = kernel_diagonal(kernel, shrunk.data.samples, {0, std::ssize(kept)}).maxCoeff();
  shrunk.is_updated = true;
  shrunk.solve(shrink_factor(factor(), kept, largest));
  return shrunk;
}

RIDGELINE_INLINE ProcessPosterior ProcessPosterior::output(Index k, double shift) const {
  ProcessPosterior one = *this;
  one.mean.constant += shift;
  one.data.targets = data.targets.col(k);
  one.alpha = alpha.col(k);
  one.report.objective = -factor().log_density(one.data.targets, one.alpha);
  return one;
}

}  // namespace ridgeline::detail
