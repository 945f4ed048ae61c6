#pragma once

#include <Eigen/Core>

namespace ridgeline {

/// The posterior mean and variance of a function at each of some inputs. It will never gain a field.
///
///     auto [mean, variance] = model.predict_marginal(X);
template <class Scalar = double>
struct Marginal {
  Eigen::VectorX<Scalar> mean;
  Eigen::VectorX<Scalar> variance;
};

}  // namespace ridgeline
