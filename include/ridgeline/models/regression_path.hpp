#pragma once

#include <ridgeline/models/linear_regressor.hpp>
#include <ridgeline/models/model_path.hpp>

namespace ridgeline {

/// The `ModelPath` of a regression with one output.
template <std::floating_point Scalar>
class RegressionPath : public ModelPath<LinearRegressor<Scalar>> {
 public:
  RegressionPath() = default;
  RegressionPath(ModelPath<LinearRegressor<Scalar>> path) : ModelPath<LinearRegressor<Scalar>>(std::move(path)) {}
};

}  // namespace ridgeline
