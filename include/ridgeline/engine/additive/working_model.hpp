#pragma once

#include <ridgeline/engine/additive/stage.hpp>

namespace ridgeline::detail {

/// A short cut for many rows, without which the flights table takes three times as long. After each pass over the rows
/// it chooses the penalties on the quadratic expansion of the loss, which reads none (Gu, 1992). That need not
/// converge, so it only finds a start for the exact search.
class WorkingModel {
 public:
  /// The arguments must outlive this object.
  WorkingModel(AdditiveStage& stage, Report& report, const IterationCallback& on_iteration)
      : fit_(stage.fit), restricted_(stage.restricted), report_(report), on_iteration_(on_iteration) {}

  static bool suits(const AdditiveStage& stage, Index rows) {
    return !stage.fit.is_quadratic() && rows > std::max<Index>(10000, 20 * stage.parameters.size());
  }

  /// Gets near enough to see what else the model needs. Returns whether it did.
  bool approach() {
    constexpr int most_rounds = 20;
    for (int round = 0; round < most_rounds; ++round) {
      restricted_.read_rows(false);
      const double decrement = step(0.3, 3);
      if (!(decrement < infinity)) break;
      if (decrement < std::max(1.0, 1e-3 * fit_.loss() / restricted_.dispersion())) return fit_.factor();
    }
    return false;
  }

  /// From there, it also follows the rows' curvatures and the tilt, for as long as its steps shrink.
  void refine(double tolerance) {
    std::array<double, 2> last{infinity, infinity};
    while (last[0] > 1000 * tolerance * tolerance && fit_.factor()) {
      restricted_.read_rows(true);
      const Vector& slope = restricted_.level_slope();
      const Vector tilt = fit_.tilt;
      fit_.tilt.head(slope.size()) = restricted_.dispersion() / 2 * slope;
      const double decrement = step(tolerance / 10, 20);
      if (!(decrement < last[1] / 2)) {
        fit_.tilt = tilt;
        return;
      }
      last = {decrement, last[0]};
    }
  }

 private:
  double step(double tolerance, int most_steps) {
    fit_.freeze();
    restricted_.maximize(tolerance, report_, on_iteration_, most_steps);
    fit_.thaw();
    return report_.status == Status::cancelled ? infinity : fit_.step_once(restricted_.dispersion());
  }

  PenalizedFit& fit_;
  RestrictedLikelihood& restricted_;
  Report& report_;
  const IterationCallback& on_iteration_;
};

}  // namespace ridgeline::detail
