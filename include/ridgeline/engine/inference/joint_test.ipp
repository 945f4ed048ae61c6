#pragma once

#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/joint_test.hpp>

namespace ridgeline {

RIDGELINE_INLINE std::ostream& operator<<(std::ostream& out, const JointTest& test) {
  using detail::padded;
  const bool is_f = test.residual_freedom < detail::infinity;
  return out << (is_f ? "F " : "chi-square ") << padded(test.statistic, 4) << " on " << padded(test.freedom, 12)
             << (is_f ? " and " + padded(std::round(10 * test.residual_freedom) / 10, 12) : "")
             << " degrees of freedom, p-value " << detail::padded_p(test.p_value);
}

}  // namespace ridgeline
