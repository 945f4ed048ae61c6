#pragma once

#include <ridgeline/engine/minimize/descent.hpp>
#include <ridgeline/engine/minimize/step_length.hpp>
#include <ridgeline/optim/gradient_descent.hpp>

namespace ridgeline {

namespace detail {

/// Steps along the gradient, by any `StepSize`.
class GradientSteps {
 public:
  explicit GradientSteps(const StepSize& step) : step_(Access::state(step)) { check_positive("step", step_.length); }

  /// `push` is added to the step that the rule chooses.
  Step take(Evaluate evaluate, Point& at, const Vector& push) {
    using enum StepRule;
    if (count_++ == 0) length_ = first_length(step_, evaluate, at);
    const Vector x = at.x;
    const Vector gradient = at.gradient;
    const auto target = [&](double length) -> Vector { return x - length * gradient; };
    Step outcome = Step::taken;
    if (step_.rule == backtracking) {
      length_ *= 2;
      outcome = backtrack(evaluate, at, length_, target);
    } else if (step_.rule == exact) {
      constexpr double flat = 1e-10;
      outcome = wolfe_search(evaluate, at, -gradient, length_, flat);
      if (outcome == Step::taken) length_ = (at.x - x).norm() / gradient.norm();
    } else if (step_.rule == barzilai_borwein) {
      outcome = spectral_step(evaluate, at);
    } else {
      at = evaluate(target(length_) + push);
      return outcome;
    }
    if (outcome == Step::taken && push.lpNorm<Eigen::Infinity>() > 0) at = evaluate(at.x + push);
    return outcome;
  }

 private:
  /// With the safeguard of Grippo, Lampariello and Lucidi (1986), without which it can diverge.
  Step spectral_step(Evaluate evaluate, Point& at) {
    constexpr int most_halvings = 400;
    if (count_ == 1) recent_.fill(at.value);
    recent_[count_ % recent_.size()] = at.value;
    const double ceiling = *std::max_element(recent_.begin(), recent_.end()) + value_noise * std::abs(at.value);
    const double slope = at.gradient.squaredNorm();
    Point next;
    const auto search = backtracking_search(length_, most_halvings, [&](double length) {
      next = evaluate(at.x - length * at.gradient);
      return is_finite(next) && !(next.value > ceiling - sufficient_decrease * length * slope);
    });
    length_ = search.length;
    if (!search) return Step::failed;
    const Vector change = next.gradient - at.gradient;
    const double curvature = (next.x - at.x).dot(change);
    length_ = curvature > 0 ? curvature / change.squaredNorm() : 2 * length_;
    at = std::move(next);
    return Step::taken;
  }

  StepChoice step_;
  double length_ = 0;
  std::size_t count_ = 0;
  std::array<double, 10> recent_{};
};

}  // namespace detail

RIDGELINE_INLINE Minimum GradientDescent::run(const detail::AnyObjective& f, const Eigen::VectorXd& x0,
                                              const IterationCallback& on_iteration) const {
  using namespace detail;
  check_below_one("momentum", momentum);
  GradientSteps steps(step);
  Vector previous = x0;
  const auto evaluate_f = evaluator(f);
  return descend({"GradientDescent", tolerance, max_iterations}, f, x0, on_iteration, [&](Point& at) {
    const Vector push = momentum * (at.x - previous);
    previous = at.x;
    return steps.take(evaluate_f, at, push);
  });
}

}  // namespace ridgeline
