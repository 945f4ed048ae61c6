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

/// A posterior mean at some inputs, with the covariance of every pair of inputs.
template <class Scalar = double>
struct Joint {
  Eigen::VectorX<Scalar> mean;
  Eigen::MatrixX<Scalar> covariance;
};

/// The derivatives of a posterior at one sample, with an entry for each feature.
struct PosteriorGradient {
  Eigen::VectorXd mean;
  Eigen::VectorXd variance;
};

/// Whether a prediction is of the function itself, or of a new observation of it.
enum class Noise { excluded, included };

}  // namespace ridgeline
