#pragma once

#include <ridgeline/losses/elastic_net_penalty.hpp>

namespace ridgeline {

/// `ElasticNetPenalty`, or a convex function of the p x K coefficients, given by two members:
///
/// - `value(W)`;
/// - `prox(W, step)`, which replaces `W` by the V that minimizes `value(V) + |V - W|^2 / (2 step)`. The
///   adaptive optimizers need a second form, whose `step` is an `Eigen::MatrixXd` with an entry a coefficient.
template <class P>
concept Penalty = std::same_as<P, ElasticNetPenalty> || requires(const P& penalty, Eigen::MatrixXd& W) {
  { penalty.value(W) } -> std::convertible_to<double>;
  penalty.prox(W, 1.0);
};

class Constraint;

namespace detail {

template <class P>
concept TakesAnySteps = std::same_as<P, ElasticNetPenalty> ||
                        requires(const P& penalty, Eigen::MatrixXd& W) { penalty.prox(W, std::as_const(W)); };

[[noreturn]] inline void reject_scalar_prox() {
  reject("AdaGrad, RMSProp and Adam need a penalty whose prox takes a matrix of steps");
}

template <Penalty P>
class UserPenalty final : public CustomPenalty {
  static_assert(
      !requires(const P& penalty) { penalty.prox({}, 1.0); },
      "a penalty's prox must change W, so it takes an Eigen::MatrixXd&");

 public:
  explicit UserPenalty(const P& penalty) : penalty_(penalty) {}

  [[nodiscard]] double value(const Matrix& W) const override {
    const Eigen::MatrixXd& coefficients = W;
    return penalty_.value(coefficients);
  }

  [[nodiscard]] bool couples_outputs() const override { return !std::same_as<P, Constraint>; }
  [[nodiscard]] bool takes_any_steps() const override { return TakesAnySteps<P>; }

  void prox(Matrix& W, const Matrix& step) const override {
    Eigen::MatrixXd coefficients = std::move(W);  // which may be row-major
    if constexpr (TakesAnySteps<P>) {
      const Eigen::MatrixXd& steps = step;
      penalty_.prox(coefficients, steps);
    } else {
      if (std::count(step.data(), step.data() + step.size(), step(0)) < step.size()) reject_scalar_prox();
      penalty_.prox(coefficients, step(0));
    }
    W = std::move(coefficients);
    if (W.rows() != step.rows() || W.cols() != step.cols()) reject("the penalty's prox changed the shape of W");
  }

 private:
  P penalty_;
};

template <Penalty P>
PenaltyWeights penalty_weights(const P& penalty, Index features) {
  return {Vector::Zero(features), Vector::Zero(features), std::make_shared<const UserPenalty<P>>(penalty)};
}

}  // namespace detail
}  // namespace ridgeline
