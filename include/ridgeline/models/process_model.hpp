#pragma once

#include <ridgeline/core/fit_options.hpp>
#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/kernels/kernel_factor.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/kernel_regressor.hpp>
#include <ridgeline/models/linear_posterior.hpp>

namespace ridgeline {

/// As a Gaussian process's `mean`: the weighted mean of the targets that it is fitted on. Updates keep that value.
struct TargetMean {};

/// The derivatives of a posterior at one sample, with an entry for each feature.
struct PosteriorGradient {
  Eigen::VectorXd mean;
  Eigen::VectorXd variance;
};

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

/// What an estimator's `mean` stands for.
template <class Item, class Mean>
PriorMean<Item> prior_mean_of(const Mean& mean, double of_targets) {
  if constexpr (std::is_arithmetic_v<Mean>) {
    return {.constant = static_cast<double>(mean)};
  } else if constexpr (std::same_as<Mean, TargetMean>) {
    return {.constant = of_targets};
  } else {
    return {.function = mean};
  }
}

/// A process conditioned on data, whose targets have the prior mean taken off. For a sparse process, the data is only
/// the inducing points, and the factor has no noise.
template <class Kernel, class Item>
struct ProcessPosterior {
  Kernel kernel;
  double noise;
  PriorMean<Item> mean;
  Observations<SamplesOf<Item>> data;
  Index given = 0;           ///< the rows that the user gave, among which `data.rows` has the places of those kept
  bool has_repeats = false;  ///< whether any were left out for repeating another
  std::shared_ptr<const KernelFactor> factor{};
  Matrix precision_root{};  ///< of the coefficients of a sparse process's features
  Matrix alpha{};
  Report report{};

  void solve(KernelFactor factored) {
    factor = std::make_shared<const KernelFactor>(std::move(factored));
    alpha = factor->solve(data.targets);
    report = factor->judge(data.targets, alpha);
    report.objective = -factor->log_density(data.targets, alpha);
  }
};

/// Variances below this share of the prior's are rounding.
inline constexpr double least_variance = 16 * epsilon;

/// The predictions that the exact and the sparse posterior share.
template <class Kernel, std::floating_point Scalar, class Item>
class ProcessModel {
  using State = ProcessPosterior<Kernel, Item>;
  using Samples = SamplesOf<Item>;

 public:
  using Vector = Eigen::VectorX<Scalar>;
  using Matrix = Eigen::MatrixX<Scalar>;

  ProcessModel() = default;

  /// With the values that tuning found, if it was asked for.
  [[nodiscard]] Kernel kernel() const { return fitted(state_).kernel; }
  [[nodiscard]] double noise() const { return fitted(state_).noise; }
  [[nodiscard]] Eigen::Index inputs() const { return features_of(fitted(state_).data.samples); }
  /// The logarithm of the targets' density under the prior. For a sparse process it is a lower bound on that.
  [[nodiscard]] double log_evidence() const { return -state().report.objective; }
  [[nodiscard]] Report report() const { return state().report; }

  /// The posterior mean.
  template <KernelInput Data>
  [[nodiscard]] Vector predict(const Data& X) const {
    return mean_at(queries_of<Item>(X));
  }

  /// With a built-in kernel on vectors and a constant mean, it allocates nothing after a thread's first call.
  template <class Sample = SampleOf<Item>>
  [[nodiscard]] Scalar predict_one(const Sample& x) const {
    if constexpr (PredictsInPlace<Kernel, Item, Sample>) {
      const State& own = state();
      if (!own.mean.function)
        return as_one_result<Scalar>(kernel_dot(own.kernel, own.data.samples, x, own.alpha) + own.mean.constant);
    }
    return mean_at(one_sample<Item>(x))[0];
  }

  template <KernelInput Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Noise added = Noise::excluded) const {
    const Samples queries = checked(queries_of<Item>(X));
    detail::Vector mean = prior_mean(queries);
    detail::Vector variance(mean.size());
    const Index n = state().factor->size();
    parallel_blocks(mean.size(), inverse_tile, n * (n + kernel_cost), [&](Range some) {
      detail::Matrix V = explained(queries, some, mean);
      detail::Vector left = kernel_diagonal(state().kernel, queries, some);
      for (Index j = 0; j < n; ++j) left -= V.col(j).cwiseAbs2();
      if (turn_to_doubt(V)) left = left.cwiseMax(0.0) + V.rowwise().squaredNorm();
      for (Index i = 0; i < some.size; ++i) variance[some.first + i] = observed(left[i], added);
    });
    return {as_result<Vector>(mean), as_result<Vector>(variance)};
  }

  template <KernelInput Data>
  [[nodiscard]] Joint<Scalar> predict_joint(const Data& X, Noise added = Noise::excluded) const {
    const auto [mean, covariance] = joint(checked(queries_of<Item>(X)), added);
    return {as_result<Vector>(mean), as_result<Matrix>(covariance)};
  }

  /// For a new observation of weight 1 at each row; or with `Noise::excluded`, for the function there.
  template <KernelInput Data>
  [[nodiscard]] Interval predict_interval(const Data& X, double level = 0.95, Noise added = Noise::included) const {
    return central_interval(predict_marginal(X, added), level);
  }

  /// Draws from the joint posterior, one in each column.
  template <KernelInput Data>
  [[nodiscard]] Matrix sample(const Data& X, Eigen::Index count, std::uint64_t seed = 0,
                              Noise added = Noise::excluded) const {
    const Samples queries = checked(queries_of<Item>(X));
    const auto [mean, covariance] = joint(queries, added);
    const detail::Vector prior = kernel_diagonal(state().kernel, queries, {0, mean.size()});
    const double scale = prior.template lpNorm<Eigen::Infinity>();
    return as_result<Matrix>(draw_normal(mean, pivoted_cholesky(covariance, least_variance * scale).root, count, seed));
  }

  /// Of the posterior's mean and variance at one sample, by its features.
  template <OneRow Row>
  [[nodiscard]] PosteriorGradient gradient(const Row& x) const {
    static_assert(std::is_void_v<Item>, "gradient needs samples that are vectors");
    const State& own = state();
    if (own.mean.function) reject("gradient needs a constant mean: a function of yours has no derivative");
    const Points one = checked(one_sample<void>(x));
    const PointPairs pairs{own.data.samples, {0, own.factor->size()}, one, {0, 1}};
    detail::Vector weights = kernel_values(own.kernel, pairs);  // and then their multiples that the data explains
    solve_lower(own.factor->lower, weights);
    if (own.precision_root.size() > 0) {
      detail::Vector doubt = weights;
      solve_cholesky(own.precision_root, doubt);
      weights -= doubt;
    }
    solve_upper(own.factor->lower, weights);
    PosteriorGradient result{detail::Vector::Zero(inputs()), detail::Vector::Zero(inputs())};
    KernelRules<Kernel>::add_slope(own.kernel, pairs, own.alpha, result.mean);
    KernelRules<Kernel>::add_slope(own.kernel, pairs, -2 * weights, result.variance);
    KernelRules<Kernel>::add_slope(own.kernel, {one, {0, 1}, one, {0, 1}}, detail::Matrix::Constant(1, 1, 2),
                                   result.variance);
    if (!result.mean.allFinite() || !result.variance.allFinite()) reject("the gradient at x overflows");
    return result;
  }

 protected:
  explicit ProcessModel(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  /// From a state without its solution, which `solve` adds on first use.
  ProcessModel(State state, void (*solve)(State&)) : ProcessModel(std::move(state)) {
    solved_ = std::make_shared<const Lazy<State>>([unsolved = state_, solve] {
      State whole = *unsolved;
      solve(whole);
      return whole;
    });
  }

  [[nodiscard]] const State& state() const { return solved_ ? solved_->get() : fitted(state_); }

  [[nodiscard]] Samples checked(Samples queries) const {
    check_features(features_of(queries), features_of(state().data.samples));
    return queries;
  }

 private:
  friend detail::Access;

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
    detail::Matrix mean = kernel_times(state().kernel, queries, state().data.samples, state().alpha);
    state().mean.add_to(mean, 1, queries);
    return as_result<Vector>(mean);
  }

  /// V = K(some, data) L'^-1, whose V V' is the covariance that the data explains. Also adds the data's part to `mean`.
  [[nodiscard]] detail::Matrix explained(const Samples& queries, Range some, detail::Vector& mean) const {
    detail::Matrix V = kernel_strip(state().kernel, queries, some, state().data.samples);
    mean.segment(some.first, some.size) += V * state().alpha.col(0);
    solve_rows(state().factor->lower, 0, V, {0, some.size}, {0, V.cols()});
    return V;
  }

  /// The inducing points' own values are not known exactly. Makes V V' the covariance that this gives back, and returns
  /// whether there is any.
  bool turn_to_doubt(detail::Matrix& V) const {
    if (state().precision_root.size() > 0) solve_all_rows(state().precision_root, V);
    return state().precision_root.size() > 0;
  }

  [[nodiscard]] Joint<double> joint(const Samples& queries, Noise added) const {
    const Index m = std::ssize(queries);
    const Index n = state().factor->size();
    check_memory("the joint covariance", m, m, 3 + static_cast<double>(n) / static_cast<double>(std::max<Index>(m, 1)));
    detail::Vector mean = prior_mean(queries);
    detail::Matrix covariance = large_matrix(m, m);
    detail::Matrix V = large_matrix(m, n);
    parallel_blocks(m, inverse_tile, n * n,
                    [&](Range some) { V.middleRows(some.first, some.size) = explained(queries, some, mean); });
    fill_lower(state().kernel, queries, covariance);
    const auto add_products = [&](double factor) {
      for_lower_tiles(m, inverse_tile, [&](Index, Range rows, Range cols) {
        add_product(&covariance(rows.first, cols.first), m, factor, panel(V, rows, {0, n}), panel(V, cols, {0, n}));
      });
    };
    add_products(-1);
    if (turn_to_doubt(V)) add_products(1);
    symmetrize(covariance);
    for (double& variance : covariance.diagonal()) variance = observed(variance, added);
    return {std::move(mean), std::move(covariance)};
  }

  std::shared_ptr<const State> state_;
  std::shared_ptr<const Lazy<State>> solved_;  // null if that has its solution
};

}  // namespace detail
}  // namespace ridgeline
