#pragma once

#include <ridgeline/engine/kernel_source.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/sparse_gaussian_process_regressor.hpp>

namespace ridgeline {

template <class Kernel, class Mean>
struct SparseGaussianProcess;

namespace detail {

using ErasedSparseProcess = SparseGaussianProcess<ErasedKernel, PriorMean>;

struct InducingPoints {
  Index count;
  Samples given{};
};

ProcessPosterior fit_sparse_process(const ErasedSparseProcess& process, const Observations& data,
                                    const FitOptions& options);
ProcessPosterior fit_sparse_process(const ErasedSparseProcess& process, const KernelSource& source,
                                    const FitOptions& options);

/// What all ranks must agree on.
std::vector<double> shared_settings(const ErasedSparseProcess& process);

}  // namespace detail

/// A sparse process's inducing points: a number of rows to choose, or a matrix with a point in each row.
class Inducing {
 public:
  template <std::integral Count>
  Inducing(Count count) : state_{static_cast<Eigen::Index>(count)} {}
  template <DesignMatrix Data>
  Inducing(const Data& points) : state_{points.rows(), detail::samples_of(points)} {}

 private:
  friend detail::Access;

  [[nodiscard]] const detail::InducingPoints& state() const { return state_; }

  detail::InducingPoints state_;
};

/// Gaussian process regression on many rows, by Titsias's variational posterior. The rows inform the function through
/// its values at m inducing points, and far from those the variance is the prior's.
///
///     auto gp = ridgeline::SparseGaussianProcess{.inducing = 1000}.fit(X, y);
///     auto [mean, variance] = gp.predict_marginal(X_new);
///
/// It takes O(n m^2) time and a few m x m matrices. The settings are those of `GaussianProcess`, but the noise must be
/// positive.
template <class Kernel = GaussianKernel, class Mean = ConstantMean>
struct SparseGaussianProcess {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  FromData<double> noise = detail::left_out(1e-2);
  Bounds noise_bounds{};
  Mean mean{};
  /// Rows are chosen from a random sample, each the least certain given those before. Fewer are kept if they leave
  /// nothing uncertain.
  Inducing inducing = 512;
  /// Whether to maximize the bound on the evidence over the kernel's parameters and the noise, even where they are
  /// given.
  bool tune = false;
  std::uint64_t seed = 0;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] SparseGaussianProcessRegressor<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    return Access::make<decltype(fit(X, y))>(
        fit_sparse_process(erased<ItemOf<Data>>(), observe(samples_of(X), y, options.weights), options));
  }

  /// On `Chunks` or a `Shard`. It takes four passes, and tuning three more for each step on all the rows.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(Request{*this}, rows, options);
  }

 private:
  struct Request {
    using ReadsKernelRows = void;
    const SparseGaussianProcess& process;

    template <class Scalar>
    [[nodiscard]] auto fit(const detail::KernelSource& source, const FitOptions& options) const {
      return detail::Access::make<SparseGaussianProcessRegressor<Kernel, Scalar>>(
          detail::fit_sparse_process(process.template erased<void>(), source, options));
    }

    [[nodiscard]] std::vector<double> settings() const {
      return detail::shared_settings(process.template erased<void>());
    }
  };

  template <class Item>
  [[nodiscard]] detail::ErasedSparseProcess erased() const {
    using namespace detail;
    return {by_name, erased_kernel<Item>(kernel), noise, noise_bounds, prior_mean_of<Item>(mean), inducing, tune, seed};
  }
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/processes/sparse_gaussian_process.ipp>
#endif
