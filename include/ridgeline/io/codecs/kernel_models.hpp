#pragma once

// Models that keep their training samples, in a file.

#include <ridgeline/general/nystrom.hpp>
#include <ridgeline/io/codecs/kernels.hpp>
#include <ridgeline/io/codecs/linear_models.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline::detail {

/// `{"rows": [...]}`; or if sparse, the number of features and each row's indices and values.
void write_sample_rows(Writer out, const Samples& samples);
Samples read_sample_rows(const Node& node);

/// The columns of a lower triangle, each from its diagonal down.
void write_triangle(Writer out, const Matrix& L);
Matrix read_triangle(const Node& node, Index n);

/// All of such a model that needs a user's types.
struct KernelAndSamples {
  ErasedKernel kernel;
  Samples samples;
};

template <class Kernel, class Item>
void write_kernel_and_samples(Writer out, const ErasedKernel& kernel, const Samples& samples) {
  out("kernel", kernel.as<Kernel>());
  if constexpr (std::is_void_v<Item>)
    write_sample_rows(out["samples"], samples);
  else
    out("samples", list_of<Item>(samples, {0, samples.size()}));
}

template <class Kernel, class Item>
KernelAndSamples read_kernel_and_samples(const Node& node) {
  KernelAndSamples found{erased_kernel<Item>(node["kernel"].as<Kernel>()), {}};
  if constexpr (std::is_void_v<Item>)
    found.samples = read_sample_rows(node["samples"]);
  else
    found.samples = samples_of(node["samples"].as<std::vector<Item>>());
  check_not_empty(found.samples.size(), found.samples.features());
  found.kernel.check(found.samples.features());
  return found;
}

KernelExpansion read_expansion(const Node& node, KernelAndSamples basis);

template <class Kernel, class Scalar, int Outputs, class Item>
void write_json(Writer out, const KernelRegressor<Kernel, Scalar, Outputs, Item>& model) {
  const auto& state = Access::state(model);
  write_model_head(out, "kernel_regressor", std::same_as<Scalar, float>);
  write_kernel_and_samples<Kernel, Item>(out, state.kernel, state.samples);
  out("dual_coef", state.alpha)("intercept", state.intercept)("report", state.report);
}

template <class Kernel, class Scalar, int Outputs, class Item>
auto read_json(const Node& node, As<KernelRegressor<Kernel, Scalar, Outputs, Item>> /*type*/) {
  check_model_head(node, "kernel_regressor", std::same_as<Scalar, float>);
  KernelExpansion expansion = read_expansion(node, read_kernel_and_samples<Kernel, Item>(node));
  if (Outputs == 1) check_single_output(node, expansion.alpha.cols());
  return Access::make<KernelRegressor<Kernel, Scalar, Outputs, Item>>(std::move(expansion));
}

template <class Kernel, class Item>
void write_json(Writer out, const NystromMap<Kernel, Item>& map) {
  const auto& state = Access::state(map);
  write_kernel_and_samples<Kernel, Item>(out("type", "nystrom"), state.kernel, state.samples);
  write_triangle(out["factor"], state.lower);
}

template <class Kernel, class Item>
auto read_json(const Node& node, As<NystromMap<Kernel, Item>> /*type*/) {
  node.expect_type("nystrom");
  auto [kernel, samples] = read_kernel_and_samples<Kernel, Item>(node);
  Matrix lower = read_triangle(node["factor"], samples.size());
  return Access::make<NystromMap<Kernel, Item>>(Landmarks{std::move(kernel), std::move(samples), std::move(lower)});
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/kernel_models.ipp>
#endif
