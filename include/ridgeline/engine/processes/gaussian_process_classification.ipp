#pragma once

#include <ridgeline/classification/gaussian_process_classification.hpp>
#include <ridgeline/engine/processes/laplace.hpp>

namespace ridgeline::detail {

/// The regression that has the same posterior as the process for these targets of 1 and -1.
inline ProcessPosterior fit_latent(const ErasedClassification& process, const Observations& data,
                                   const IterationCallback& on_iteration, bool is_cancelled) {
  ProcessPosterior state{process.kernel, 1, {}, {}, data.size()};
  const OpenKernel open(state.kernel, data.samples, data.weights, false, process.tune);
  const bool tunes = process.tune || open.is_open();

  Report tuning;
  if (tunes && !is_cancelled)
    tuning = tune_classifier(state.kernel, open.parameters(), data, process.restarts, process.seed, on_iteration);
  LaplaceMode mode(state.kernel, data);
  if (!mode.find()) reject("the kernel is not positive semi-definite on these samples, or is far too large");
  state.data = {data.samples, mode.latent + mode.alpha.cwiseQuotient(mode.curvatures), mode.curvatures,
                identity_order(data.size())};
  state.set_factor(std::move(mode.factor));
  state.alpha = mode.alpha;
  state.report = mode.report;
  if (tunes) note_tuning(state.report, tuning);
  state.report.settings = open.settings("by the evidence");
  return state;
}

RIDGELINE_INLINE std::pair<Latents, Report> fit_latents(const ErasedClassification& process, Observations data,
                                                        Index classes, const FitOptions& options) {
  check_restarts(process.restarts, process.tune, process.seed);
  check_no_start_or_offset(options, "GaussianProcessClassification");
  process.kernel.check(data.samples.features());
  const Index count = classes > 2 ? classes : 1;
  check_memory("the kernel matrix", data.size(), data.size(), static_cast<double>(count + 1),
               ": fit LogisticRegression on Nystrom features instead");
  const Matrix codes = data.targets;
  const Latch latch(options.on_iteration);
  Latents latent;
  Report all{.status = Status::converged, .objective = 0, .optimality = 0};
  for (Index k = classes - count; k < classes; ++k) {
    for (Index i = 0; i < data.size(); ++i) data.targets(i) = codes(i) == static_cast<double>(k) ? 1 : -1;
    const Report& one =
        latent.emplace_back(fit_latent(process, data, latch.callback(), all.status == Status::cancelled)).report;
    if (one.status != Status::converged && all.status != Status::cancelled) all.status = one.status;
    all.iterations += one.iterations;
    all.objective += one.objective / static_cast<double>(count);
    all.optimality = std::max(all.optimality, one.optimality);
    all.solver = one.solver;
    for (UsedSetting setting : one.settings) {
      if (count > 1) setting.source += concat(", for class ", k);
      all.settings.push_back(std::move(setting));
    }
  }
  warn_if_unfinished(all, options.warn);
  return {std::move(latent), std::move(all)};
}

}  // namespace ridgeline::detail
