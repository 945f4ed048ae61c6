#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline::detail {

/// The running sum G of squared gradients from which the adaptive optimizers take their step lengths.
class SquaredGradients {
 public:
  SquaredGradients(double floor, Index size) : floor_(floor), sums_(Vector::Zero(size)), scales_(sums_) {
    check_positive("epsilon", floor);
  }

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

}  // namespace ridgeline::detail
