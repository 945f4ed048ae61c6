#pragma once

#include <ridgeline/engine/any_objective.hpp>
#include <ridgeline/optim/optimizer.hpp>

namespace ridgeline::detail {

/// A user's objective, which must outlive this object.
template <Differentiable F>
class ObjectiveView final : public AnyObjective {
  static constexpr bool has_optimality = requires(F& f, const Vector& x) { f.optimality(x, x, 0.0); };
  static constexpr bool has_batches =
      requires(F& f, const Vector& x, Batch batch, Vector& g) { f.batch_gradient(x, batch, g); };

  static_assert(!TakesBatchGradientByValue<F>, "batch_gradient must take its gradient as an Eigen::VectorXd&");
  static_assert(
      !requires(F& f, Vector& v) {
        f.prox({}, v);
        f.prox({Vector()}, v);
      }, "prox must change x, so it takes an Eigen::VectorXd&");

 public:
  explicit ObjectiveView(F& f) : AnyObjective({TwiceDifferentiable<F>, Proximal<F>, has_optimality}), f_(f) {}

  double operator()(const Vector& x, Vector& gradient) const override { return f_(x, gradient); }

  [[nodiscard]] Matrix hessian(const Vector& x) const override {
    if constexpr (TwiceDifferentiable<F>) return f_.hessian(x);
    return AnyObjective::hessian(x);
  }

  [[nodiscard]] Index terms() const override {
    if constexpr (FiniteSum<F>) return f_.terms();
    return AnyObjective::terms();
  }

  void batch_gradient(const Vector& x, Batch batch, Vector& gradient) const override {
    if constexpr (has_batches) {
      f_.batch_gradient(x, batch, gradient);
    } else {
      AnyObjective::batch_gradient(x, batch, gradient);
    }
  }

  [[nodiscard]] bool is_smooth() const override {
    if constexpr (requires { f_.is_smooth(); }) return f_.is_smooth();
    return AnyObjective::is_smooth();
  }

  [[nodiscard]] double penalty(const Vector& x) const override {
    if constexpr (Proximal<F>) return f_.penalty(x);
    return AnyObjective::penalty(x);
  }

  void prox([[maybe_unused]] Vector& x, [[maybe_unused]] const Vector& step) const override {
    if constexpr (Proximal<F>) f_.prox(x, step);
  }

  [[nodiscard]] double optimality(const Vector& x, const Vector& gradient, double value) const override {
    if constexpr (has_optimality) return f_.optimality(x, gradient, value);
    return AnyObjective::optimality(x, gradient, value);
  }

 private:
  F& f_;
};

/// A view of `f`, or `f` itself if it is erased already.
template <Differentiable F>
decltype(auto) erased_objective(F& f) {
  if constexpr (std::derived_from<F, AnyObjective>) {
    return static_cast<const AnyObjective&>(f);
  } else {
    return ObjectiveView<F>(f);
  }
}

}  // namespace ridgeline::detail
