#pragma once

#include <ridgeline/models/bayesian_regressor.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE BayesianFit with_more_rows(const BayesianFit& old, const Samples& rows, Matrix targets,
                                            const FitOptions& options) {
  check_one_output(targets, "this model has");
  check_offset(options.offset, rows.size());
  if (options.offset.size() > 0) targets -= options.offset;
  const Vector weights = checked_weights(options.weights, rows.size());
  Vector mean = old.posterior.mean();
  Matrix root = old.posterior.root();
  Report report{.status = old.report.status,
                .objective = old.report.objective,
                .solver = "sequential updates",
                .settings = old.report.settings};
  Vector x = Vector::Ones(mean.size());
  for (const Index i : positive_entries(weights)) {
    x.head(rows.features()) = rows.vector(i);
    const Vector u = root.transpose() * x;
    const Vector gain = root * u;
    const double variance = u.squaredNorm() + old.noise / weights[i];
    const double residual = targets(i) - x.dot(mean);
    report.objective += (residual * residual / variance + std::log(2 * std::numbers::pi * variance)) / 2;
    mean += residual / variance * gain;
    add_precision(root, weights[i] / old.noise, u, gain);
  }
  return {{std::move(mean), std::move(root)}, old.lambda, old.noise, std::move(report)};
}

}  // namespace ridgeline::detail
