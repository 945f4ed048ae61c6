#pragma once

#include <ridgeline/engine/inference/coupled_fit.hpp>
#include <ridgeline/inference/glm_summary.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE GLMSummary GLMSummaries::of_coupled(const CoupledFit& fit, TableParts table) {
  const double total = fit.design().total_weight();
  const double deviance = 2 * total * fit.solution.report.objective;
  // The constant is for weights that sum to 1, and the events' weights are those of the diagonal.
  const bool is_cox = fit.solution.own->times != nullptr;
  const double events = is_cox ? fit.rows().at(fit.scores)->diagonal.sum() : 0.0;
  table.log_likelihood = -deviance / 2 - total * (fit.rows().loss().constant() + events * std::log(total));
  GLMSummary summary(std::move(table));
  summary.solution_ = fit.sample.finished(fit.solution);
  summary.origin_ = fit.sample.request().origin;
  summary.deviance_ = deviance;
  summary.null_deviance_ = 2 * total * fit.solution.null_value;
  summary.residual_freedom_ = fit.sample.observations() - summary.parts().parameters;
  return summary;
}

RIDGELINE_INLINE GLMSummary GLMSummaries::of_ordinal(const InferenceRequest& request, const Names& classes,
                                                     const FitOptions& options) {
  CoupledFit fit(request, options);
  Names thresholds;
  for (std::size_t k = 1; k < classes.size(); ++k) thresholds.push_back(classes[k - 1] + "|" + classes[k]);
  return of_coupled(fit, fit.table(thresholds));
}

}  // namespace ridgeline::detail
