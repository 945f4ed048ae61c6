#pragma once

// A loss that has a scale, such as Huber's delta. If that is left out, fits and estimates of it take turns.

#include <ridgeline/core/report.hpp>
#include <ridgeline/engine/loss_function.hpp>

namespace ridgeline::detail {

struct ScaleRule {
  const char* name;
  const char* source;
  /// Before any fit, from the targets less their offsets. The weights are positive.
  double (*first)(const Vector& targets, const Vector& weights);
  /// From the scores of the fit at the scale `current`.
  double (*next)(const Vector& scores, const Vector& targets, const Vector& weights, double current);

  [[nodiscard]] UsedSetting used(double value) const { return {.name = name, .values = {value}, .source = source}; }
};

/// Such a loss specializes this, with the `setting` as a pointer to its member, and a function `rule()`.
template <class L>
struct ScaleOf {};

template <class L>
concept HasScale = requires { ScaleOf<L>::setting; };

struct OpenScale {
  ScaleRule rule;
  std::function<std::shared_ptr<const LossFunction>(double)> loss_at;
};

}  // namespace ridgeline::detail
