#pragma once

#include <ridgeline/engine/lazy.hpp>
#include <ridgeline/engine/process_posterior.hpp>
#include <ridgeline/models/interval.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline {

/// As a Gaussian process's `mean`: the weighted mean of the targets that it is fitted on. Updates keep that value.
struct TargetMean {};

/// The default type of a process's `mean`: a number, which may be left out.
struct ConstantMean : FromData<double> {
  using FromData::FromData;
  constexpr ConstantMean() : FromData(detail::left_out(0.0)) {}
};

namespace detail {

/// What an estimator's `mean` stands for.
template <class Item, class Mean>
PriorMean prior_mean_of([[maybe_unused]] const Mean& mean) {
  if constexpr (std::is_arithmetic_v<Mean>) {
    return {.constant = static_cast<double>(mean)};
  } else if constexpr (MayBeLeftOut<Mean>) {
    return {.constant = mean, .is_given = mean.is_given};
  } else if constexpr (std::same_as<Mean, TargetMean>) {
    return {.is_of_targets = true};
  } else {
    const std::function<double(const SampleOf<Item>&)> own = mean;
    if (!own) return {};
    return {.function = [own](const Samples& samples, Index i) { return own(sample_at<Item>(samples, i)); }};
  }
}

template <class Scalar, class Item, class Sample>
Scalar posterior_mean_at(const ProcessPosterior& process, const Sample& x) {
  if constexpr (std::is_void_v<Item> && OneRow<Sample>) {
    if (process.kernel.works_in_place() && !process.mean.function)
      return as_one_result<Scalar>(process.mean_at(one_line(x, process.data.samples)));
  }
  return as_result<Eigen::VectorX<Scalar>>(process.mean_at(one_sample<Item>(x)))[0];
}

/// The predictions that the exact and the sparse posterior share.
template <class Kernel, std::floating_point Scalar, class Item>
class ProcessModel {
  using State = ProcessPosterior;

 public:
  using Vector = Eigen::VectorX<Scalar>;
  using Matrix = Eigen::MatrixX<Scalar>;

  ProcessModel() = default;

  /// With the values that tuning found, if it was asked for.
  [[nodiscard]] Kernel kernel() const { return fitted(state_).kernel.template as<Kernel>(); }
  [[nodiscard]] double noise() const { return fitted(state_).noise; }
  [[nodiscard]] Eigen::Index inputs() const { return fitted(state_).data.samples.features(); }
  /// The logarithm of the targets' density under the prior. For a sparse process it is a lower bound on that.
  [[nodiscard]] double log_evidence() const { return -state().report.objective; }
  [[nodiscard]] Report report() const { return state().report; }

  /// The posterior mean.
  template <KernelInput Data>
  [[nodiscard]] Vector predict(const Data& X) const {
    return as_result<Vector>(state().mean_at(queries_of<Item>(X)));
  }

  /// With a built-in kernel on vectors and a constant mean, it allocates nothing after a thread's first call.
  template <class Sample = SampleOf<Item>>
  [[nodiscard]] Scalar predict_one(const Sample& x) const {
    return posterior_mean_at<Scalar, Item>(state(), x);
  }

  template <KernelInput Data>
  [[nodiscard]] Marginal<Scalar> predict_marginal(const Data& X, Noise added = Noise::excluded) const {
    const auto [mean, variance] = state().marginal(queries_of<Item>(X), added);
    return {as_result<Vector>(mean), as_result<Vector>(variance)};
  }

  template <KernelInput Data>
  [[nodiscard]] Joint<Scalar> predict_joint(const Data& X, Noise added = Noise::excluded) const {
    const auto [mean, covariance] = state().joint(queries_of<Item>(X), added);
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
    return as_result<Matrix>(state().draws(queries_of<Item>(X), count, seed, added));
  }

  /// Of the posterior's mean and variance at one sample, by its features.
  template <OneRow Row>
  [[nodiscard]] PosteriorGradient gradient(const Row& x) const {
    static_assert(std::is_void_v<Item>, "gradient needs samples that are vectors");
    return state().gradient(one_sample<void>(x));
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

 private:
  friend detail::Access;

  std::shared_ptr<const State> state_;
  std::shared_ptr<const Lazy<State>> solved_;  // null if that has its solution
};

}  // namespace detail
}  // namespace ridgeline
