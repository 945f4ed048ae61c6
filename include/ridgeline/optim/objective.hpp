#pragma once

#include <ridgeline/core/progress.hpp>
#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

namespace detail {

/// A vector that can only be passed by reference.
struct Uncopyable : Eigen::VectorXd {
  using Eigen::VectorXd::Matrix;
  using Eigen::VectorXd::operator=;
  Uncopyable(const Uncopyable&) = delete;
};

/// Whether `f` would write its gradient to a copy. Braces reach a parameter that names a vector's type, and never a
/// generic one. Of those, `auto&` takes no temporary, and `auto` nothing that cannot be copied.
template <class F>
concept TakesGradientByValue = requires(F& f, const Vector& x) {
  f(x, {});
  f(x, {Vector()});
} || (std::invocable<F&, const Vector&, Vector> && !std::invocable<F&, const Vector&, Uncopyable&>);

template <class F>
concept TakesBatchGradientByValue = requires(F& f, Vector& v, std::span<const Index> batch) {
  f.batch_gradient(v, batch, {});
  f.batch_gradient(v, batch, {Vector()});
};

}  // namespace detail

/// `f(x, gradient)` returns the value at `x` and writes the gradient, which arrives sized and zeroed. It must take the
/// gradient by reference: as `Eigen::VectorXd&`, `Eigen::Ref<Eigen::VectorXd>` or `auto&`.
template <class F>
concept Differentiable = requires(F& f, const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
  { f(x, gradient) } -> std::convertible_to<double>;
} && !detail::TakesGradientByValue<F>;

/// `f.hessian(x)` returns the matrix of second derivatives.
template <class F>
concept TwiceDifferentiable = Differentiable<F> && requires(F& f, const Eigen::VectorXd& x) {
  { f.hessian(x) } -> std::convertible_to<Eigen::MatrixXd>;
};

/// The mean of `f.terms()` terms. `f.batch_gradient(x, batch, gradient)` writes the gradient of the
/// mean of the terms listed in `batch`; `gradient` arrives sized and zeroed.
template <class F>
concept FiniteSum = Differentiable<F> && requires(F& f, const Eigen::VectorXd& x, std::span<const Eigen::Index> batch,
                                                  Eigen::VectorXd& gradient) {
  { f.terms() } -> std::convertible_to<Eigen::Index>;
  f.batch_gradient(x, batch, gradient);
};

/// `f(x, gradient) + f.penalty(x)`, where the penalty need not be smooth. `f.prox(x, step)` replaces
/// `x` by the minimizer over v of `sum_j (v_j - x_j)^2 / (2 step_j) + penalty(v)`.
template <class F>
concept Proximal = Differentiable<F> && requires(F& f, Eigen::VectorXd& x, const Eigen::VectorXd& step) {
  { f.penalty(x) } -> std::convertible_to<double>;
  f.prox(x, step);
};

/// What `minimize` returns.
struct Minimum {
  Eigen::VectorXd x;
  Report report;
};

namespace detail {

inline void check_gradient_size(const Vector& gradient, const Vector& x) {
  if (gradient.size() != x.size()) reject("the gradient has ", gradient.size(), " entries but x has ", x.size());
}

}  // namespace detail
}  // namespace ridgeline
