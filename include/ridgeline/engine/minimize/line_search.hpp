#pragma once

#include <ridgeline/engine/backtracking.hpp>
#include <ridgeline/engine/function_ref.hpp>
#include <ridgeline/engine/minimize/point.hpp>

namespace ridgeline::detail {

enum class Step { taken, failed, unbounded };

/// Moves `at` along `direction`, trying `step` first, to a point that meets the strong Wolfe conditions:
/// there the slope is at most `flatness` times what it was. Where values differ only by rounding, the
/// slope alone decides (Hager and Zhang, 2005). Unless the value is unbounded below,
/// the last evaluation is at the final `at`.
inline Step wolfe_search(Evaluate evaluate, Point& at, const Vector& direction, double step, double flatness = 0.9) {
  constexpr int most_trials = 60;
  struct End {
    double step, value, slope;
  };
  const double slope = at.gradient.dot(direction);
  if (!(slope < 0 && slope > -infinity)) return Step::failed;
  End low{0, at.value, slope};
  End high{infinity, infinity, infinity};
  double last_width = infinity;
  for (int trial = 0; trial < most_trials; ++trial) {
    Point next = evaluate(at.x + step * direction);
    const End end{step, next.value, next.gradient.dot(direction)};
    const bool fell = is_finite(next) && (end.value <= at.value + sufficient_decrease * step * slope ||
                                          (end.value <= at.value + value_noise * std::abs(at.value) &&
                                           end.slope <= (2 * sufficient_decrease - 1) * slope));
    if (fell && std::abs(end.slope) <= -flatness * slope) {
      at = std::move(next);
      return Step::taken;
    }
    (fell && end.slope < 0 ? low : high) = end;
    if (high.step == infinity) {
      step *= 4.0 + trial;
      continue;
    }
    const double width = high.step - low.step;
    if (width <= epsilon * high.step) break;
    // Where the slope would vanish if it were linear; exact for a quadratic.
    double share = high.slope > 0 && std::isfinite(high.value) ? low.slope / (low.slope - high.slope) : 0.5;
    if (!(share > 0 && share < 1)) share = 0.1;
    // That is far too near if the value soars, as a log link's can. Then the slope is taken to grow exponentially.
    const double rise = high.slope - low.slope;
    const double exponent = rise * width / (high.value - low.value - low.slope * width);
    if (exponent > 4 && exponent < infinity && high.slope > 0)
      share = std::max(share, 1 - std::log(rise / -low.slope) / exponent);
    if (low.step == 0 && !fell) {
      share = std::clamp(share, 1e-6, trial < 2 ? 0.5 : 0.1);
    } else if (width > 0.5 * last_width) {
      share = 0.5;
    }
    last_width = width;
    step = low.step + share * width;
  }
  const bool progress = low.value < at.value;
  if (progress && high.step == infinity) return Step::unbounded;
  at = evaluate(at.x + (progress ? low.step : 0.0) * direction);
  return progress ? Step::taken : Step::failed;
}

}  // namespace ridgeline::detail
