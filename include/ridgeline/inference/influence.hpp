#pragma once

#include <Eigen/Core>

namespace ridgeline {

/// How each row sits in a fit. A list that the model cannot give is empty.
struct Influence {
  /// y less its prediction; or under a link, the deviance residual, as in R.
  Eigen::VectorXd residuals{};
  /// How much each row's score follows its own target.
  Eigen::VectorXd leverage{};
  /// How far leaving out the row would move the coefficients.
  Eigen::VectorXd cooks_distance{};
};

}  // namespace ridgeline
