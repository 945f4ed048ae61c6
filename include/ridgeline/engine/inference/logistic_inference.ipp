#pragma once

#include <ridgeline/engine/inference/estimation.hpp>
#include <ridgeline/engine/inference/number_format.hpp>
#include <ridgeline/inference/logistic_inference.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE LogisticEstimates estimate_logistic(const InferenceRequest& request, const FitOptions& options) {
  Estimation fit(request, options, false);
  const double to_deviance = 2 * fit.problem().rows->total_weight();
  return {fit.table(fit.estimates(fit.wald(fit.observed_rows()), 1), infinity), fit.solution(),
          to_deviance * fit.solution().report.objective, to_deviance * fit.solution().null_value};
}

RIDGELINE_INLINE void print_log_odds(std::ostream& out, const std::string& of_class, double deviance,
                                     double null_deviance) {
  out << "\nLog odds of " << of_class << "; deviance " << padded(deviance, 6) << ", against "
      << padded(null_deviance, 6) << " with no features\n";
}

}  // namespace ridgeline::detail
