#pragma once

#include <ridgeline/engine/checks.hpp>

namespace ridgeline {
namespace detail {

enum class StepRule { constant, backtracking, exact, barzilai_borwein, estimated };

struct StepChoice {
  StepRule rule;
  double length = 1;  ///< of a constant step
};

}  // namespace detail

/// How far a gradient step goes. L bounds the objective's curvature from above, and mu from below.
///
///     .step = 0.1                                  // a constant
///     .step = ridgeline::StepSize::exact()
class StepSize {
 public:
  StepSize(double length) : choice_{Rule::constant, length} {}

  /// Halves a trial step until the objective falls as much as a curvature of 1 / step promises.
  [[nodiscard]] static StepSize backtracking() { return StepSize(Rule::backtracking); }
  /// Goes to the minimum along the gradient.
  [[nodiscard]] static StepSize exact() { return StepSize(Rule::exact); }
  /// s.y / y.y, from the last changes s of x and y of the gradient; shortened only if it leads above the
  /// last ten values.
  [[nodiscard]] static StepSize barzilai_borwein() { return StepSize(Rule::barzilai_borwein); }

  /// 1 / L. Without an argument, L is the largest curvature at the starting point.
  [[nodiscard]] static StepSize smooth() { return StepSize(Rule::estimated); }
  [[nodiscard]] static StepSize smooth(double L) {
    detail::check_positive("L", L);
    return 1 / L;
  }

  /// 2 / (mu + L), the best constant for a quadratic.
  [[nodiscard]] static StepSize strongly_convex(double mu, double L) {
    detail::check_positive("mu", mu);
    if (!(L >= mu)) detail::reject(detail::at_setting("L"), " must be >= mu, got ", L, " and ", mu);
    return 2 / (mu + L);
  }

 private:
  friend detail::Access;
  using Rule = detail::StepRule;

  explicit StepSize(Rule rule) : choice_{rule} {}
  [[nodiscard]] const detail::StepChoice& state() const { return choice_; }

  detail::StepChoice choice_;
};

}  // namespace ridgeline
