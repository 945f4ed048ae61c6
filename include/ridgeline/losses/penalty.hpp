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

namespace detail {

template <class P>
concept TakesAnySteps =
    std::same_as<P, ElasticNetPenalty> || requires(const P& penalty, Matrix& W) { penalty.prox(W, std::as_const(W)); };

[[noreturn]] inline void reject_scalar_prox() {
  reject("AdaGrad, RMSProp and Adam need a penalty whose prox takes a matrix of steps");
}

template <Penalty P>
class UserPenalty final : public CustomPenalty {
 public:
  explicit UserPenalty(const P& penalty) : penalty_(penalty) {}

  [[nodiscard]] double value(const Matrix& W) const override { return penalty_.value(W); }

  [[nodiscard]] bool takes_any_steps() const override { return TakesAnySteps<P>; }

  void prox(Matrix& W, const Matrix& step) const override {
    if constexpr (requires { penalty_.prox(W, step); }) {
      penalty_.prox(W, step);
    } else {
      if (std::count(step.data(), step.data() + step.size(), step(0)) < step.size()) reject_scalar_prox();
      penalty_.prox(W, step(0));
    }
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
