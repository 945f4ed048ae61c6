#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {

/// The factor on a stochastic optimizer's learning rate at step t = 1, 2, ...
class Schedule {
 public:
  Schedule() = default;

  [[nodiscard]] static Schedule constant() { return {}; }
  /// 1 / sqrt(t), for convex objectives. A longer `delay` slows the fall: t becomes 1 + (t - 1) / delay.
  [[nodiscard]] static Schedule inverse_sqrt(double delay = 1) { return {Kind::inverse_sqrt, "delay", delay}; }
  /// 1 / t. With a learning rate of 1 / mu, it suits objectives whose curvature is at least mu.
  [[nodiscard]] static Schedule inverse(double delay = 1) { return {Kind::inverse, "delay", delay}; }
  /// Falls in a straight line, to zero after `steps` steps. For a known number of steps it often ends nearest.
  [[nodiscard]] static Schedule linear(double steps) { return {Kind::linear, "steps", steps}; }
  /// Multiplies the rate by `factor` after each epoch.
  [[nodiscard]] static Schedule per_epoch(double factor) {
    detail::check_fraction("factor", factor);
    return {Kind::per_epoch, "factor", factor};
  }

  /// The factor after `steps` steps and `epochs` whole epochs.
  [[nodiscard]] double operator()(Eigen::Index steps, Eigen::Index epochs) const {
    switch (kind_) {
      case Kind::inverse_sqrt: return 1 / std::sqrt(1 + static_cast<double>(steps) / parameter_);
      case Kind::inverse: return 1 / (1 + static_cast<double>(steps) / parameter_);
      case Kind::linear: return std::max(1 - static_cast<double>(steps) / parameter_, detail::epsilon);
      case Kind::per_epoch: return std::pow(parameter_, static_cast<double>(epochs));
      default: return 1;
    }
  }

 private:
  friend detail::Access;

  static void archive(auto& self, auto& archive) {
    archive("kind", self.kind_)("parameter", self.parameter_);
    archive.require(self.parameter_ > 0);
  }

  enum class Kind { constant, inverse_sqrt, inverse, linear, per_epoch };

  Schedule(Kind kind, const char* name, double parameter) : kind_(kind), parameter_(parameter) {
    detail::check_positive(name, parameter);
  }

  Kind kind_ = Kind::constant;
  double parameter_ = 1;
};

}  // namespace ridgeline
