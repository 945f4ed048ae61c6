#pragma once

#include <ridgeline/losses/elastic_net_penalty.hpp>
#include <ridgeline/losses/group_lasso_penalty.hpp>

namespace ridgeline {

/// One of the library's penalties, or a convex function of the p x K coefficients, given by two members:
///
/// - `value(W)`;
/// - `prox(W, step)`, which replaces `W` by the V that minimizes `value(V) + |V - W|^2 / (2 step)`. The
///   adaptive optimizers need a second form, whose `step` is an `Eigen::MatrixXd` with an entry a coefficient.
///
/// A path sets its member `lambda`, if it has one, and else multiplies the whole penalty. For a learner to be saved,
/// `list_settings(self, list)` must name each member.
template <class P>
concept Penalty =
    detail::kind_of<P> != detail::PenaltyKind::prox_only || requires(const P& penalty, Eigen::MatrixXd& W) {
      { penalty.value(W) } -> std::convertible_to<double>;
      penalty.prox(W, 1.0);
    };

class Constraint;

namespace detail {

template <class P>
concept TakesAnySteps = std::same_as<P, ElasticNetPenalty> ||
                        requires(const P& penalty, Eigen::MatrixXd& W) { penalty.prox(W, std::as_const(W)); };

template <class P>
concept HasLambda = requires(P penalty) {
  { penalty.lambda } -> std::same_as<double&>;
};

template <Penalty P>
class UserPenalty final : public CustomPenalty {
  static_assert(
      !requires(const P& penalty) { penalty.prox({}, 1.0); },
      "a penalty's prox must change W, so it takes an Eigen::MatrixXd&");

 public:
  explicit UserPenalty(const P& penalty, double multiple = 1) : penalty_(penalty), multiple_(multiple) {}

  [[nodiscard]] double value(const Matrix& W) const override {
    const Eigen::MatrixXd& coefficients = W;
    return multiple_ * penalty_.value(coefficients);
  }

  [[nodiscard]] bool couples_outputs() const override { return !std::same_as<P, Constraint>; }
  [[nodiscard]] bool takes_any_steps() const override { return TakesAnySteps<P>; }

  void prox(Matrix& W, const Matrix& step) const override {
    Eigen::MatrixXd coefficients = std::move(W);  // which may be row-major
    if constexpr (TakesAnySteps<P>) {
      Eigen::MatrixXd steps = step;
      for (Index i = 0; i < steps.size(); ++i) steps(i) *= multiple_;
      penalty_.prox(coefficients, std::as_const(steps));
    } else {
      check_equal_steps(step);
      penalty_.prox(coefficients, multiple_ * step(0));
    }
    W = std::move(coefficients);
    if (W.rows() != step.rows() || W.cols() != step.cols()) reject("the penalty's prox changed the shape of W");
  }

  [[nodiscard]] std::shared_ptr<const CustomPenalty> times(double factor) const override {
    P scaled = penalty_;
    if constexpr (HasLambda<P>) scaled.lambda *= factor;
    return std::make_shared<const UserPenalty>(scaled, HasLambda<P> ? multiple_ : factor * multiple_);
  }

 private:
  P penalty_;
  double multiple_;
};

template <Penalty P>
PenaltyWeights penalty_weights(const P& penalty, Index features, const Indices& /*levels*/ = {}) {
  return {Vector::Zero(features), Vector::Zero(features), std::make_shared<const UserPenalty<P>>(penalty)};
}

}  // namespace detail
}  // namespace ridgeline
