#pragma once

#include <ridgeline/engine/update_rule.hpp>

namespace ridgeline::detail {

/// The running sum G of squared gradients from which the adaptive optimizers take their step lengths.
class SquaredGradients {
 public:
  SquaredGradients(double floor, Index size) : floor_(floor), sums_(Vector::Zero(size)), scales_(sums_) {}

  /// G <- kept * G + added * g^2. The lengths are then 1 / (sqrt(correction * G) + epsilon).
  void update(double kept, double added, const Vector& gradient, double correction = 1) {
    sums_.array() = kept * sums_.array() + added * gradient.array().square();
    scales_.array() = ((correction * sums_.array()).sqrt() + floor_).inverse();
  }

  void descend(Vector& x, double rate, const Vector& direction) const { x -= rate * scales_.cwiseProduct(direction); }

  [[nodiscard]] const Vector& scales() const { return scales_; }

  static void archive(auto& self, auto& archive) { archive("sums", self.sums_); }

 private:
  double floor_;
  Vector sums_;
  Vector scales_;
};

/// What an `UpdateRule` remembers from one step to the next. The optimizers' headers give the formulas.
class UpdateState {
  using Kind = UpdateRule::Kind;

 public:
  UpdateState(const UpdateRule& rule, const Vector& x0)
      : rule_(rule), squares_(rule.epsilon, rule.is_adaptive() ? x0.size() : 0) {
    if (rule.is_adaptive()) check_positive("epsilon", rule.epsilon);
    check_below_one(rule.kind == Kind::adam ? "beta1" : "momentum", rule.momentum);
    check_below_one(rule.kind == Kind::adam ? "beta2" : "decay", rule.decay);
    if (rule.kind == Kind::momentum) previous_ = ahead_ = x0;
    if (rule.kind == Kind::adam) mean_ = Vector::Zero(x0.size());
  }

  /// Begins a step from `x`, and returns where its gradient is wanted.
  const Vector& look_ahead(const Vector& x) {
    if (rule_.kind == Kind::momentum) ahead_ = x + rule_.momentum * (x - previous_);
    return rule_.nesterov ? ahead_ : x;  // NOLINT(bugprone-return-const-ref-from-parameter): x is the stepper's own
  }

  void update(Vector& x, const Vector& gradient, double rate) {
    switch (rule_.kind) {
      case Kind::sgd: x -= rate * gradient; break;
      case Kind::momentum:
        previous_.swap(x);
        x = ahead_ - rate * gradient;
        break;
      case Kind::adagrad:
        squares_.update(1, 1, gradient);
        squares_.descend(x, rate, gradient);
        break;
      case Kind::rmsprop:
        squares_.update(rule_.decay, 1 - rule_.decay, gradient);
        squares_.descend(x, rate, gradient);
        break;
      case Kind::adam:
        power1_ *= rule_.momentum;
        power2_ *= rule_.decay;
        mean_ = rule_.momentum * mean_ + (1 - rule_.momentum) * gradient;
        squares_.update(rule_.decay, 1 - rule_.decay, gradient, 1 / (1 - power2_));
        squares_.descend(x, rate / (1 - power1_), mean_);
        break;
    }
  }

  /// Writes the length of the last step for each coordinate.
  void write_lengths(double rate, Vector& lengths) const {
    if (rule_.is_adaptive()) {
      lengths = rate * squares_.scales();
    } else {
      lengths.setConstant(rate);
    }
  }

  static void archive(auto& self, auto& archive) {
    if (self.rule_.kind == Kind::momentum) archive("previous", self.previous_);
    if (self.rule_.kind == Kind::adam) archive("power1", self.power1_)("power2", self.power2_)("mean", self.mean_);
    if (self.rule_.is_adaptive()) archive("squares", self.squares_);
  }

 private:
  UpdateRule rule_;
  SquaredGradients squares_;
  Vector previous_;  // this and the next are for momentum
  Vector ahead_;
  Vector mean_;  // this and the rest for Adam
  double power1_ = 1;
  double power2_ = 1;
};

}  // namespace ridgeline::detail
