#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/kernels/kernel_factor.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/kernel_regressor.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {
namespace detail {

/// A process's mean before any data: a constant, or the user's function.
template <class Item>
struct PriorMean {
  double constant = 0;
  std::function<double(const SampleOf<Item>&)> function{};

  /// Adds `factor` times the mean at each sample.
  void add_to(VectorRef values, double factor, const SamplesOf<Item>& samples) const {
    for (Index i = 0; i < values.size(); ++i) {
      const double mean = function ? function(sample_at(samples, i)) : constant;
      if (!std::isfinite(mean)) reject("the mean is ", mean, " at sample ", i);
      values[i] += factor * mean;
    }
  }
};

/// A process conditioned on data, whose targets have the prior mean taken off.
template <class Kernel, class Item>
struct ProcessPosterior {
  Kernel kernel;
  double noise;
  PriorMean<Item> mean;
  Observations<SamplesOf<Item>> data;
  KernelFactor factor;
  Matrix alpha{};
  Report report{};

  void solve() {
    alpha = factor.solve(data.targets);
    report = factor.judge(data.targets, alpha);
    report.objective = -factor.log_density(data.targets, alpha);
  }
};

/// Variances below this share of the prior's are rounding.
inline constexpr double least_variance = 16 * epsilon;

}  // namespace detail

/// A Gaussian process's posterior. Copies share their data, and threads may share a model. `Item` is the type of a
/// sample that came in a list, and `void` for the rows of a matrix.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class GaussianProcessRegressor {
  using State = detail::ProcessPosterior<Kernel, Item>;
  using Samples = detail::SamplesOf<Item>;

 public:
  using Vector = Eigen::VectorX<Scalar>;
  using Matrix = Eigen::MatrixX<Scalar>;

  GaussianProcessRegressor() = default;

  /// With the values that tuning found, if it was asked for.
  [[nodiscard]] Kernel kernel() const { return state().kernel; }
  [[nodiscard]] double noise() const { return state().noise; }
  [[nodiscard]] Eigen::Index inputs() const { return detail::features_of(state().data.samples); }
  /// The logarithm of the targets' density under the prior.
  [[nodiscard]] double log_evidence() const { return -state().report.objective; }
  [[nodiscard]] Report report() const { return state().report; }

  /// The posterior mean.
  template <KernelInput Data>
  [[nodiscard]] Vector predict(const Data& X) const {
    return mean_at(detail::queries_of<Item>(X));
  }

  /// With a built-in kernel on vectors and a constant mean, it allocates nothing after a thread's first call.
  template <class Sample = detail::SampleOf<Item>>
  [[nodiscard]] Scalar predict_one(const Sample& x) const {
    using namespace detail;
    if constexpr (PredictsInPlace<Kernel, Item, Sample>) {
      const State& own = state();
      if (!own.mean.function)
        return as_one_result<Scalar>(kernel_dot(own.kernel, own.data.samples, x, own.alpha) + own.mean.constant);
    }
    return mean_at(one_sample<Item>(x))[0];
  }

  template <KernelInput Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Noise added = Noise::excluded) const {
    using namespace detail;
    const Samples queries = checked(queries_of<Item>(X));
    detail::Vector mean = prior_mean(queries);
    detail::Vector variance(mean.size());
    const Index n = state().data.size();
    parallel_blocks(mean.size(), inverse_tile, n * (n + kernel_cost), [&](Range some) {
      const detail::Matrix V = explained(queries, some, mean);
      detail::Vector left = kernel_diagonal(state().kernel, queries, some);
      for (Index j = 0; j < n; ++j) left -= V.col(j).cwiseAbs2();
      for (Index i = 0; i < some.size; ++i) variance[some.first + i] = observed(left[i], added);
    });
    return {as_result<Vector>(mean), as_result<Vector>(variance)};
  }

  template <KernelInput Data>
  [[nodiscard]] Joint<Scalar> predict_joint(const Data& X, Noise added = Noise::excluded) const {
    const auto [mean, covariance] = joint(checked(detail::queries_of<Item>(X)), added);
    return {detail::as_result<Vector>(mean), detail::as_result<Matrix>(covariance)};
  }

  /// For a new observation of weight 1 at each row; or with `Noise::excluded`, for the function there.
  template <KernelInput Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, Noise added = Noise::included) const {
    return detail::central_interval(predict_marginal(X, added), level);
  }

  /// Draws from the joint posterior, one in each column.
  template <KernelInput Data>
  [[nodiscard]] Matrix sample(const Data& X, Eigen::Index count, std::uint64_t seed = 0,
                              Noise added = Noise::excluded) const {
    using namespace detail;
    const Samples queries = checked(queries_of<Item>(X));
    const auto [mean, covariance] = joint(queries, added);
    const Vector prior = kernel_diagonal(state().kernel, queries, {0, mean.size()});
    const double scale = prior.template lpNorm<Eigen::Infinity>();
    return as_result<Matrix>(draw_normal(mean, pivoted_cholesky(covariance, least_variance * scale).root, count, seed));
  }

  /// The posterior with more observations and the same parameters, in O(n^2) for each.
  template <KernelInput Data, Targets Y>
  [[nodiscard]] GaussianProcessRegressor updated(const Data& X, const Y& y, const FitOptions& options = {}) const {
    using namespace detail;
    const FitScope scope(options);
    check_no_start_or_offset(options, "an update");
    const State& old = state();
    auto more = observe(checked(queries_of<Item>(X)), y, options.weights);
    check_one_output(more.targets, "a Gaussian process has");
    old.mean.add_to(more.targets, -1, more.samples);
    auto all = old.data;
    all.append(more);
    if (old.noise == 0) all = without_repeats(old.kernel, std::move(all), old.data.size());
    if (all.size() == old.data.size()) return *this;
    KernelFactor factor = extend_factor(old.factor, old.kernel, all.samples, row_noises(old.noise, all.weights));
    State grown{old.kernel, old.noise, old.mean, std::move(all), std::move(factor)};
    grown.solve();
    warn_if_unfinished(grown.report, options.warn);
    return GaussianProcessRegressor(std::move(grown));
  }

 private:
  friend detail::Access;

  explicit GaussianProcessRegressor(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  [[nodiscard]] Samples checked(Samples queries) const {
    detail::check_features(detail::features_of(queries), detail::features_of(state().data.samples));
    return queries;
  }

  [[nodiscard]] double observed(double variance, Noise added) const {
    return std::max(variance, 0.0) + (added == Noise::included ? state().noise : 0.0);
  }

  [[nodiscard]] detail::Vector prior_mean(const Samples& queries) const {
    detail::Vector mean = detail::Vector::Zero(std::ssize(queries));
    state().mean.add_to(mean, 1, queries);
    return mean;
  }

  [[nodiscard]] Vector mean_at(Samples samples) const {
    const Samples queries = checked(std::move(samples));
    detail::Matrix mean = detail::kernel_times(state().kernel, queries, state().data.samples, state().alpha);
    state().mean.add_to(mean, 1, queries);
    return detail::as_result<Vector>(mean);
  }

  /// V = K(some, data) L'^-1, whose V V' is the covariance that the data explains. Also adds the data's part to `mean`.
  [[nodiscard]] detail::Matrix explained(const Samples& queries, detail::Range some, detail::Vector& mean) const {
    detail::Matrix V = detail::kernel_strip(state().kernel, queries, some, state().data.samples);
    mean.segment(some.first, some.size) += V * state().alpha.col(0);
    detail::solve_rows(state().factor.lower, 0, V, {0, some.size}, {0, V.cols()});
    return V;
  }

  [[nodiscard]] Joint<double> joint(const Samples& queries, Noise added) const {
    using namespace detail;
    const Index m = std::ssize(queries);
    const Index n = state().data.size();
    check_memory("the joint covariance", m, m, 3 + static_cast<double>(n) / static_cast<double>(std::max<Index>(m, 1)));
    detail::Vector mean = prior_mean(queries);
    detail::Matrix covariance = large_matrix(m, m);
    detail::Matrix V = large_matrix(m, n);
    parallel_blocks(m, inverse_tile, n * n,
                    [&](Range some) { V.middleRows(some.first, some.size) = explained(queries, some, mean); });
    fill_lower(state().kernel, queries, covariance);
    for_lower_tiles(m, inverse_tile, [&](Index, Range rows, Range cols) {
      subtract_product(covariance, rows.first, cols.first, panel(V, rows, {0, n}), panel(V, cols, {0, n}));
    });
    symmetrize(covariance);
    for (double& variance : covariance.diagonal()) variance = observed(variance, added);
    return {std::move(mean), std::move(covariance)};
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
