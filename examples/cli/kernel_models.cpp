#include "choose.hpp"

namespace cli {
namespace {

// The library estimates whatever the flags leave out. Given both a length and a lambda it would estimate nothing, and
// no flag gives the variance or the mean, so these ask for them.

rl::MaternKernel kernel_of(const Flags& flags) {
  return {.length_scale_bounds = flags.length_scale ? rl::Bounds::fixed() : rl::Bounds()};
}

template <template <class, class> class Process>
Fitted fit_process(const Flags& flags, const Problem& problem) {
  const Process<rl::MaternKernel, rl::TargetMean> process{
      .kernel = kernel_of(flags),
      .noise_bounds = flags.lambda.empty() ? rl::Bounds() : rl::Bounds::fixed(),
      .tune = flags.length_scale && !flags.lambda.empty()};
  return fit_with(configured(flags, process), flags, problem);
}

Fitted fit_kernel_ridge(const Flags& flags, const Problem& problem) {
  return fit_with(configured(flags, rl::KernelRidge{.fit_intercept = true}), flags, problem);
}

Fitted fit_process_classifier(const Flags& flags, const Problem& problem) {
  if (!flags.lambda.empty()) refuse(flags, "--lambda");
  const rl::GaussianProcessClassification process{.kernel = kernel_of(flags), .tune = flags.length_scale.has_value()};
  return fit_at(configured(flags, process), std::nullopt, problem);
}

}  // namespace

Fitters kernel_models() {
  return {{"kernel-ridge", fit_kernel_ridge},
          {"gaussian-process", fit_process<rl::GaussianProcess>},
          {"sparse-gaussian-process", fit_process<rl::SparseGaussianProcess>},
          {"gaussian-process-classifier", fit_process_classifier}};
}

}  // namespace cli
