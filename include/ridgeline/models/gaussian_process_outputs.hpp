#pragma once

#include <ridgeline/models/gaussian_process_regressor.hpp>

namespace ridgeline {
namespace detail {

struct OutputsPosterior {
  ProcessPosterior shared;  ///< with a column for each output
  Vector means;             ///< which each adds to the shared prior mean
};

}  // namespace detail

/// The posteriors of several outputs that share a kernel, a noise and one factorization.
template <class Kernel, std::floating_point Scalar = double, class Item = void>
class GaussianProcessOutputs {
  using State = detail::OutputsPosterior;

 public:
  GaussianProcessOutputs() = default;

  [[nodiscard]] Kernel kernel() const { return state().shared.kernel.template as<Kernel>(); }
  [[nodiscard]] double noise() const { return state().shared.noise; }
  [[nodiscard]] Eigen::Index inputs() const { return state().shared.data.samples.features(); }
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
    return detail::Access::make<GaussianProcessRegressor<Kernel, Scalar, Item>>(
        state().shared.output(k, state().means[k]));
  }

 private:
  friend detail::Access;

  explicit GaussianProcessOutputs(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  [[nodiscard]] Eigen::MatrixX<Scalar> means_at(const detail::Samples& queries) const {
    return detail::as_result<Eigen::MatrixX<Scalar>>(state().shared.mean_at(queries, state().means));
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
