#pragma once

#include <ostream>
#include <ridgeline/core/types.hpp>

namespace ridgeline {

/// A test of several restrictions at once. Its figures are NaN if the errors cannot support it, as with more
/// restrictions than clusters.
struct JointTest {
  /// F if the table's tests are t, and else chi-square.
  double statistic = 0;
  /// The number of restrictions.
  double freedom = 0;
  double p_value = 1;
  /// The denominator's degrees of freedom of F; infinite for chi-square.
  double residual_freedom = detail::infinity;

  friend std::ostream& operator<<(std::ostream& out, const JointTest& test);
};

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/inference/joint_test.ipp>
#endif
