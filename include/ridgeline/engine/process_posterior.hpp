#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/erased_kernel.hpp>
#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/models/marginal.hpp>

namespace ridgeline::detail {

struct KernelFactor;

/// A process's mean before any data: a constant, or the user's function of sample `i`.
struct PriorMean {
  double constant = 0;
  std::function<double(const Samples&, Index i)> function{};
  bool is_of_targets = false;  ///< whether a fit is to set the constant
  bool is_given = true;

  [[nodiscard]] Vector at(const Samples& samples) const;
  void subtract_from(Matrix& targets, const Samples& samples) const;
};

/// A process conditioned on data, whose targets have the prior mean taken off. For a sparse process, the data is only
/// the inducing points, and the factor has no noise.
struct ProcessPosterior {
  ErasedKernel kernel;
  double noise;
  PriorMean mean;
  Observations data;
  Index given = 0;           ///< the rows that the user gave, among which `data.rows` has the places of those kept
  bool has_repeats = false;  ///< whether any were left out for repeating another
  std::shared_ptr<const Lazy<KernelFactor>> lazy_factor{};
  Matrix precision_root{};  ///< of the coefficients of a sparse process's features
  Matrix alpha{};
  Report report{};
  bool is_updated = false;  ///< Its factor was changed row by row, so that a new one would have other last digits.

  [[nodiscard]] const KernelFactor& factor() const;
  void set_factor(KernelFactor factored);
  /// For an exact process that has its `alpha`: the factor is computed if a variance ever needs it.
  void put_off_factor();

  /// Sets the factor of an exact process, and from it `alpha` and the report.
  void solve();
  void solve(KernelFactor factored);

  /// With a column for each output, to whose prior mean `shifts` adds, unless it is empty.
  [[nodiscard]] Matrix mean_at(const Samples& queries, const Vector& shifts = {}) const;
  /// At one row, if the kernel works in place and the prior mean is constant.
  [[nodiscard]] double mean_at(const Line& x) const;
  [[nodiscard]] Marginal<double> marginal(const Samples& queries, Noise added) const;
  [[nodiscard]] Joint<double> joint(const Samples& queries, Noise added) const;
  [[nodiscard]] Matrix draws(const Samples& queries, Index count, std::uint64_t seed, Noise added) const;
  [[nodiscard]] PosteriorGradient gradient(const Samples& one) const;

  // Only for an exact process.
  [[nodiscard]] ProcessPosterior updated(Observations more, const FitOptions& options) const;
  [[nodiscard]] ProcessPosterior without(Indices rows) const;
  /// That of output `k` alone, whose prior mean is larger by `shift`.
  [[nodiscard]] ProcessPosterior output(Index k, double shift) const;
};

/// Variances below this share of the prior's are rounding.
inline constexpr double least_variance = 16 * epsilon;

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/process_posterior.ipp>
#endif
