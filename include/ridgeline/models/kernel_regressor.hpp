#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/kernels/gram_matrix.hpp>

namespace ridgeline {
namespace detail {

/// f(x) = sum_i alpha_i k(x_i, x) + intercept, with a column of `alpha` for each output.
template <class Kernel, class Samples>
struct KernelExpansion {
  Kernel kernel;
  Samples samples;
  Matrix alpha;
  Vector intercept;
  Report report;

  [[nodiscard]] Matrix at(const Samples& queries) const {
    check_features(features_of(queries), features_of(samples));
    Matrix values = kernel_times(kernel, queries, samples, alpha);
    for (Index k = 0; k < values.cols(); ++k) values.col(k).array() += intercept[k];
    return values;
  }
};

/// What a model that may have been default-constructed shares among its copies.
template <class State>
const State& fitted(const std::shared_ptr<const State>& state) {
  check_fitted(state ? 1 : 0);
  return *state;
}

template <class Item, class Data>
SamplesOf<Item> queries_of(const Data& X) {
  static_assert(std::same_as<ItemOf<Data>, Item>, "a kernel model predicts on the kind of input that it was fitted on");
  return samples_of(X);
}

}  // namespace detail

/// A fitted sum of kernels at the training samples. Copies share them, and threads may share a model. `Item` is the
/// type of a sample that came in a list, and `void` for the rows of a matrix.
template <class Kernel, std::floating_point Scalar = double, int Outputs = 1, class Item = void>
class KernelRegressor {
  using State = detail::KernelExpansion<Kernel, detail::SamplesOf<Item>>;

 public:
  using Values = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  /// A number, or one for each output.
  using Value = std::conditional_t<Outputs == 1, Scalar, Eigen::VectorX<Scalar>>;

  KernelRegressor() = default;

  [[nodiscard]] Kernel kernel() const { return state().kernel; }
  [[nodiscard]] Eigen::Index inputs() const { return detail::features_of(state().samples); }
  /// A row for each training sample that had weight, or for each centre.
  [[nodiscard]] Values dual_coef() const { return detail::as_result<Values>(state().alpha); }
  [[nodiscard]] Value intercept() const { return value_of(state().intercept); }
  [[nodiscard]] Report report() const { return state().report; }

  template <KernelInput Data>
  [[nodiscard]] Values predict(const Data& X) const {
    return detail::as_result<Values>(state().at(detail::queries_of<Item>(X)));
  }

  /// With one output and a built-in kernel on vectors, it allocates nothing after a thread's first call.
  template <class Sample = detail::SampleOf<Item>>
  [[nodiscard]] Value predict_one(const Sample& x) const {
    using namespace detail;
    const State& own = state();
    if constexpr (Outputs == 1 && PredictsInPlace<Kernel, Item, Sample>)
      return as_one_result<Scalar>(kernel_dot(own.kernel, own.samples, x, own.alpha) + own.intercept[0]);
    else
      return value_of(flat(own.at(one_sample<Item>(x))));
  }

 private:
  friend detail::Access;

  explicit KernelRegressor(State state) : state_(std::make_shared<const State>(std::move(state))) {}

  [[nodiscard]] const State& state() const { return detail::fitted(state_); }

  static Value value_of(const detail::Vector& outputs) {
    return detail::one_or_each<Outputs>(detail::as_result<Eigen::VectorX<Scalar>>(outputs));
  }

  std::shared_ptr<const State> state_;
};

}  // namespace ridgeline
