#pragma once

#include <ridgeline/engine/selection/fold_loop.hpp>
#include <ridgeline/models/cross_validated.hpp>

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

/// The errors at some penalties.
struct MeasuredGrid {
  ErrorCurve curve;
  /// The mean test loss at the last penalty, if the errors are another metric.
  std::optional<double> last_loss{};
  /// For each penalty, parameters near its fit, or else an empty matrix.
  std::vector<Matrix> starts = std::vector<Matrix>(curve.lambdas.size());
};

inline MeasuredGrid joined(MeasuredGrid first, MeasuredGrid second) {
  const auto append = [](auto& list, auto& more) { std::move(more.begin(), more.end(), std::back_inserter(list)); };
  append(first.curve.lambdas, second.curve.lambdas);
  append(first.curve.errors, second.curve.errors);
  append(first.curve.standard_errors, second.curve.standard_errors);
  append(first.starts, second.starts);
  first.last_loss = second.last_loss;
  return first;
}

}  // namespace ridgeline::detail
