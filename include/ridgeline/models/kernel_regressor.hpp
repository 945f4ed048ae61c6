#pragma once

#include <ridgeline/core/report.hpp>
#include <ridgeline/kernels/kernel.hpp>

namespace ridgeline {
namespace detail {

/// f(x) = sum_i alpha_i k(x_i, x) + intercept, with a column of `alpha` for each output.
struct KernelExpansion {
  ErasedKernel kernel;
  Samples samples;
  Matrix alpha;
  Vector intercept;
  Report report;

  [[nodiscard]] Matrix at(const Samples& queries) const;
  /// The first output at one row, if the kernel works in place.
  [[nodiscard]] double at(const Line& x) const;
};

/// What a model that may have been default-constructed shares among its copies.
template <class State>
const State& fitted(const std::shared_ptr<const State>& state) {
  check_fitted(state ? 1 : 0);
  return *state;
}

/// A model's single result, checked.
template <class Scalar>
Scalar as_one_result(double value) {
  if (!std::isfinite(static_cast<Scalar>(value))) reject("the result for x overflows");
  return static_cast<Scalar>(value);
}

}  // namespace detail

/// A fitted sum of kernels at the training samples. Copies share them, and threads may share a model. `Item` is the
/// type of a sample that came in a list, and `void` for the rows of a matrix.
template <class Kernel, std::floating_point Scalar = double, int Outputs = 1, class Item = void>
class KernelRegressor {
  using State = detail::KernelExpansion;

 public:
  using Values = Eigen::Matrix<Scalar, Eigen::Dynamic, Outputs>;
  /// A number, or one for each output.
  using Value = std::conditional_t<Outputs == 1, Scalar, Eigen::VectorX<Scalar>>;

  KernelRegressor() = default;

  [[nodiscard]] Kernel kernel() const { return state().kernel.template as<Kernel>(); }
  [[nodiscard]] Eigen::Index inputs() const { return state().samples.features(); }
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
    if constexpr (Outputs == 1 && std::is_void_v<Item> && OneRow<Sample>) {
      if (own.kernel.works_in_place()) return as_one_result<Scalar>(own.at(one_line(x, own.samples)));
    }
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

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/kernels/kernel_expansion.ipp>
#endif
