#pragma once

#include <ridgeline/engine/processes/sparse_tuning.hpp>
#include <ridgeline/kernels/kernels.hpp>
#include <ridgeline/models/sparse_gaussian_process_regressor.hpp>

namespace ridgeline {

/// A sparse process's inducing points: a number of rows to choose, or a matrix with a point in each row.
class Inducing {
 public:
  template <std::integral Count>
  Inducing(Count count) : count_(static_cast<Eigen::Index>(count)) {}
  template <DesignMatrix Data>
  Inducing(const Data& points) : count_(points.rows()), points_(points) {}

 private:
  template <class, class>
  friend struct SparseGaussianProcess;

  Eigen::Index count_;
  detail::Points points_;
};

/// Gaussian process regression on many rows, by Titsias's variational posterior. The rows inform the function through
/// its values at m inducing points, and far from those the variance is the prior's.
///
///     auto gp = ridgeline::SparseGaussianProcess{.inducing = 1000, .tune = true}.fit(X, y);
///     auto [mean, variance] = gp.predict_marginal(X_new);
///
/// It takes O(n m^2) time and a few m x m matrices. The settings are those of `GaussianProcess`, but the noise must be
/// positive.
template <class Kernel = GaussianKernel, class Mean = double>
struct SparseGaussianProcess {
  [[no_unique_address]] detail::ByName by_name{};
  Kernel kernel{};
  double noise = 1e-2;
  Bounds noise_bounds{};
  Mean mean{};
  /// Rows are chosen from a random sample, each the least certain given those before. Fewer are kept if they leave
  /// nothing uncertain.
  Inducing inducing = 512;
  /// Whether to maximize the bound on the evidence over the kernel's parameters and the noise.
  bool tune = false;
  std::uint64_t seed = 0;

  template <KernelInput Data, Targets Y>
  [[nodiscard]] SparseGaussianProcessRegressor<Kernel, detail::ResultOf<Data>, detail::ItemOf<Data>> fit(
      const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    check(options);
    const auto data = observe(samples_of(X), y, options.weights);
    check_one_output(data.targets, "a Gaussian process has");
    if constexpr (std::is_void_v<ItemOf<Data>>) {
      return fit_points<ResultOf<Data>>(source_of(data), options);
    } else {
      if (inducing.points_.size() > 0) reject("inducing is a matrix, but X is a list: give a number");
      auto sample = data.copy(random_rows(data.size(), sample_size_for(inducing.count_), seed));
      const double target_mean = weighted_mean(data.targets, data.weights);
      return solve<double, ItemOf<Data>>(source_of(data), data.size(), target_mean, std::move(sample), {}, options);
    }
  }

  /// On `Chunks` or a `Shard`. It takes three passes, and tuning three more for each step on all the rows.
  [[nodiscard]] auto fit(const RowSource auto& rows, const FitOptions& options = {}) const {
    return fit_source(Request{*this}, rows, options);
  }

 private:
  struct Request {
    using ReadsKernelRows = void;
    const SparseGaussianProcess& process;

    template <class Scalar>
    [[nodiscard]] auto fit(const detail::KernelSource<detail::Points>& source, const FitOptions& options) const {
      process.check(options);
      return process.template fit_points<Scalar>(source, options);
    }

    [[nodiscard]] std::vector<double> settings() const {
      std::vector<double> numbers = process.inducing.points_.lines().value;
      numbers.insert(numbers.end(),
                     {process.noise, static_cast<double>(process.inducing.count_), process.tune ? 1.0 : 0.0,
                      static_cast<double>(process.seed), detail::prior_mean_of<void>(process.mean, 0).constant});
      return numbers;
    }
  };

  void check(const FitOptions& options) const {
    using namespace detail;
    check_positive("noise", noise);
    check_bounds("noise", noise_bounds, tune);
    check_at_least("the number of inducing points", inducing.count_, 1);
    check_seed(seed, tune || inducing.points_.size() == 0, "a number as inducing, or tune = true");
    check_no_start_or_offset(options, "SparseGaussianProcess");
  }

  template <class Scalar>
  [[nodiscard]] SparseGaussianProcessRegressor<Kernel, Scalar> fit_points(
      const detail::KernelSource<detail::Points>& source, const FitOptions& options) const {
    using namespace detail;
    RowSample sampler(sample_size_for(std::min<Index>(inducing.count_, 1 << 28)), seed);
    Matrix sums = Matrix::Zero(3, 1);
    source.feed([&](const KernelRows<Points>& rows) {
      sampler.add(rows);
      sums += as_column(
          {static_cast<double>(rows.weights.size()), rows.weights.sum(), rows.weights.dot(rows.targets.col(0))});
    });
    sums = source.combine(sums, by_sum);
    auto sample = sampler.take(source);
    const Points& given = inducing.points_;
    if (given.size() > 0 && given.features() != sample.samples.features())
      reject("inducing has ", given.features(), " columns but X has ", sample.samples.features());
    return solve<Scalar, void>(source, static_cast<Index>(sums(0)), sums(2) / sums(1), std::move(sample), given,
                               options);
  }

  template <class Scalar, class Item, class Samples = detail::SamplesOf<Item>>
  [[nodiscard]] SparseGaussianProcessRegressor<Kernel, Scalar, Item> solve(const detail::KernelSource<Samples>& source,
                                                                           Eigen::Index rows, double target_mean,
                                                                           detail::Observations<Samples> sample,
                                                                           std::type_identity_t<Samples> points,
                                                                           const FitOptions& options) const {
    using namespace detail;
    ProcessPosterior<Kernel, Item> state{kernel, noise, prior_mean_of<Item>(mean, target_mean), {}};
    // Ranks must have one kernel.
    std::vector<double> values;
    for (const Parameter& each : parameters_of(state.kernel, features_of(sample.samples)).list)
      values.push_back(*each.value);
    const Matrix own = as_vector(values);
    if (own.size() > 0 && source.combine(own, by_max) != -source.combine(-own, by_max))
      reject("the ranks differ in the kernel");
    state.mean.add_to(sample.targets, -1, sample.samples);
    const auto feed_residuals = [&](typename KernelSource<Samples>::Use use) {
      source.feed([&](const KernelRows<Samples>& some) {
        Matrix residuals = some.targets;
        state.mean.add_to(residuals, -1, some.samples);
        use({some.samples, residuals, some.weights});
      });
    };
    const KernelSource<Samples> residuals{feed_residuals, source.combine};
    Report tuning;
    if (tune)
      tuning = tune_sparse_process(state.kernel, state.noise, noise_bounds, points, inducing.count_, sample, residuals,
                                   rows, options.on_iteration);
    if (std::ssize(points) == 0)
      points = copy_samples(sample.samples, choose_by_variance(state.kernel, sample.samples, inducing.count_));
    KernelBasis basis(state.kernel, points);
    basis.factor_or_reject();
    const SparsePosterior posterior(state.kernel, basis, state.noise, residuals);
    state.factor = std::make_shared<const KernelFactor>(basis.factored());
    state.precision_root = posterior.precision_root();
    state.alpha = posterior.alpha();
    state.report = posterior.report();
    state.data.samples = std::move(points);
    if (tune) note_tuning(state.report, tuning);
    warn_if_unfinished(state.report, options.warn);
    return Access::make<SparseGaussianProcessRegressor<Kernel, Scalar, Item>>(std::move(state));
  }
};

}  // namespace ridgeline
