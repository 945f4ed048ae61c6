#pragma once

#include <ridgeline/optim/objective.hpp>

namespace ridgeline {

/// An objective plus  l1 |x|_1 + l2 |x|^2 / 2. The L2 term joins the gradient, which in a stochastic step is
/// weight decay, and the L1 term is applied by a proximal step.
///
///     ridgeline::minimize(ridgeline::Penalized{.objective = f, .l1 = 0.1}, x0, ridgeline::ProximalGradient{});
template <Differentiable F>
struct Penalized {
  [[no_unique_address]] detail::ByName by_name{};
  F objective;
  double l1 = 0;
  double l2 = 0;

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    detail::check_nonnegative("l1", l1);
    detail::check_nonnegative("l2", l2);
    gradient.setZero(x.size());
    const double value = objective(x, gradient);
    detail::check_gradient_size(gradient, x);
    for (Eigen::Index j = 0; j < x.size(); ++j) gradient[j] += l2 * x[j];
    return value + l2 * x.squaredNorm() / 2;
  }

  Eigen::MatrixXd hessian(const Eigen::VectorXd& x)
    requires TwiceDifferentiable<F>
  {
    Eigen::MatrixXd H = objective.hessian(x);
    for (Eigen::Index j = 0; j < H.diagonalSize(); ++j) H(j, j) += l2;
    return H;
  }

  Eigen::Index terms()
    requires FiniteSum<F>
  {
    return objective.terms();
  }

  void batch_gradient(const Eigen::VectorXd& x, std::span<const Eigen::Index> batch, Eigen::VectorXd& gradient)
    requires FiniteSum<F>
  {
    objective.batch_gradient(x, batch, gradient);
    detail::check_gradient_size(gradient, x);
    for (Eigen::Index j = 0; j < x.size(); ++j) gradient[j] += l2 * x[j];
  }

  [[nodiscard]] bool is_smooth() const { return l1 == 0; }
  [[nodiscard]] double penalty(const Eigen::VectorXd& x) const { return l1 * x.lpNorm<1>(); }

  void prox(Eigen::VectorXd& x, const Eigen::VectorXd& step) const {
    // Soft thresholding.
    for (Eigen::Index j = 0; j < x.size(); ++j) x[j] -= std::max(std::min(x[j], l1 * step[j]), -l1 * step[j]);
  }

  static_assert(!detail::TakesBatchGradientByValue<F>, "batch_gradient must take its gradient as an Eigen::VectorXd&");
  static_assert(!Proximal<F>, "this objective has a penalty already");
};

}  // namespace ridgeline
