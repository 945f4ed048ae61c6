#pragma once

#include <ridgeline/models/cross_validated.hpp>
#include <ridgeline/selection/cross_validate.hpp>

namespace ridgeline::detail {

/// `errors` has a row for each fold and a column for each lambda.
inline ErrorCurve make_curve(std::vector<double> lambdas, const Matrix& errors, const Vector& weights) {
  ErrorCurve curve{.lambdas = std::move(lambdas)};
  for (Index l = 0; l < errors.cols(); ++l) {
    const auto [mean, standard_error] = summarize(errors.col(l), weights);
    curve.errors.push_back(mean);
    curve.standard_errors.push_back(std::isnan(standard_error) ? 0.0 : standard_error);
  }
  return curve;
}

}  // namespace ridgeline::detail
