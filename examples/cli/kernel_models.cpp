#include "choose.hpp"

namespace cli {
namespace {

/// It tunes whatever the flags leave open.
Fitted fit_process(const Flags& flags, const Problem& problem) {
  const rl::GaussianProcess process{
      .kernel = rl::MaternKernel{.length_scale_bounds = flags.length_scale ? rl::Bounds::fixed() : rl::Bounds()},
      .noise_bounds = flags.lambda.empty() ? rl::Bounds() : rl::Bounds::fixed(),
      .mean = rl::TargetMean{},
      .tune = true};
  return fit_with(configured(flags, process), flags, problem);
}

Fitted fit_kernel_ridge(const Flags& flags, const Problem& problem) {
  return fit_with(configured(flags, rl::KernelRidge{.fit_intercept = true}), flags, problem);
}

}  // namespace

Fitters kernel_models() { return {{"kernel-ridge", fit_kernel_ridge}, {"gaussian-process", fit_process}}; }

}  // namespace cli
