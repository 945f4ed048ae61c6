#pragma once

#include <ridgeline/models/gaussian_process_regressor.hpp>

namespace ridgeline {
namespace detail {

template <class Kernel, class Item>
struct OutputsPosterior {
  ProcessPosterior<Kernel, Item> shared;  ///< with a column for each output
  Vector means;                           ///< which each adds to the shared prior mean
};

}  // namespace detail

/// The posteriors of several outputs that share a kernel, a noise and one factorization.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class GaussianProcessOutputs {
  using State = detail::OutputsPosterior<Kernel, Item>;

 public:
  GaussianProcessOutputs() = default;

  [[nodiscard]] Kernel kernel() const { return state().shared.kernel; }
  [[nodiscard]] double noise() const { return state().shared.noise; }
  [[nodiscard]] Eigen::Index inputs() const { return detail::features_of(state().shared.data.samples); }
  [[nodiscard]] Eigen::Index outputs() const { return state().means.size(); }
  /// Summed over the outputs.
  [[nodiscard]] double log_evidence() const { return -state().shared.report.objective; }
  [[nodiscard]] Report report() const { return state().shared.report; }

  /// The posterior means, with a column for each output.
  template <KernelInput Data>
  [[nodiscard]] Eigen::MatrixX<Scalar> predict(const Data& X) const {
    return means_at(detail::queries_of<Item>(X));
  }

  template <class Sample = detail::SampleOf<Item>>
  [[nodiscard]] Eigen::VectorX<Scalar> predict_one(const Sample& x) const {
    return means_at(detail::one_sample<Item>(x)).transpose();
  }

  /// One output's whole posterior, which shares the factorization.
  [[nodiscard]] GaussianProcessRegressor<Kernel, Scalar, Item> output(Eigen::Index k) const {
    if (k < 0 || k >= outputs()) detail::reject("there is no output ", k, " among the model's ", outputs());
    auto one = state().shared;
    one.mean.constant += state().means[k];
    one.data.targets = state().shared.data.targets.col(k);
    one.alpha = state().shared.alpha.col(k);
    one.report.objective = -one.factor->log_density(one.data.targets, one.alpha);
    return detail::Access::make<GaussianProcessRegressor<Kernel, Scalar, Item>>(std::move(one));
  }

 private:
  friend detail::Access;

  explicit GaussianProcessOutputs(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  [[nodiscard]] Eigen::MatrixX<Scalar> means_at(const detail::SamplesOf<Item>& queries) const {
    const auto& [shared, means] = state();
    detail::check_features(detail::features_of(queries), inputs());
    detail::Vector prior = detail::Vector::Zero(std::ssize(queries));
    shared.mean.add_to(prior, 1, queries);
    detail::Matrix values = detail::kernel_times(shared.kernel, queries, shared.data.samples, shared.alpha);
    for (Eigen::Index k = 0; k < values.cols(); ++k) values.col(k).array() += prior.array() + means[k];
    return detail::as_result<Eigen::MatrixX<Scalar>>(values);
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
