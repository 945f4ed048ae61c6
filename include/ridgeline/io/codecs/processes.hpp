#pragma once

// Gaussian processes in a file. An exact one is saved without its factor, which grows as the square of its rows, and
// which only variances need. One that was updated keeps it, so that a learner goes on with the same bits.

#include <ridgeline/io/codecs/kernel_models.hpp>
#include <ridgeline/models/gaussian_process_classifier.hpp>
#include <ridgeline/models/gaussian_process_outputs.hpp>
#include <ridgeline/models/sparse_gaussian_process_regressor.hpp>

namespace ridgeline::detail {

/// All but its kernel and samples.
void write_posterior(Writer out, const ProcessPosterior& state);

template <class Kernel, class Scalar, class Item>
void write_process(Writer out, const char* type, const ProcessPosterior& state) {
  write_model_head(out, type, std::same_as<Scalar, float>);
  write_kernel_and_samples<Kernel, Item>(out, state.kernel, state.data.samples);
  write_posterior(out, state);
}

/// The prior and the data of an exact process.
ProcessPosterior read_unsolved_process(const Node& node, KernelAndSamples basis, Index outputs = 1);
/// The same with its solution.
ProcessPosterior read_exact_process(const Node& node, KernelAndSamples basis, Index outputs = 1);
ProcessPosterior read_sparse_process(const Node& node, KernelAndSamples basis);

template <class Kernel, class Scalar, class Item>
void write_json(Writer out, const GaussianProcessRegressor<Kernel, Scalar, Item>& model) {
  write_process<Kernel, Scalar, Item>(out, "gaussian_process", Access::state(model));
}

template <class Kernel, class Scalar, class Item>
auto read_json(const Node& node, As<GaussianProcessRegressor<Kernel, Scalar, Item>> /*type*/) {
  using Model = GaussianProcessRegressor<Kernel, Scalar, Item>;
  check_model_head(node, "gaussian_process", std::same_as<Scalar, float>);
  KernelAndSamples basis = read_kernel_and_samples<Kernel, Item>(node);
  if (node.has("dual_coef") && node.has("report"))
    return Access::make<Model>(read_exact_process(node, std::move(basis)));
  // Factoring costs far more than the file's length, so it waits until the model is used.
  return Access::make<Model>(read_unsolved_process(node, std::move(basis)),
                             [](ProcessPosterior& state) { state.solve(); });
}

template <class Kernel, class Scalar, class Item>
void write_json(Writer out, const SparseGaussianProcessRegressor<Kernel, Scalar, Item>& model) {
  write_process<Kernel, Scalar, Item>(out, "sparse_gaussian_process", Access::state(model));
}

template <class Kernel, class Scalar, class Item>
auto read_json(const Node& node, As<SparseGaussianProcessRegressor<Kernel, Scalar, Item>> /*type*/) {
  check_model_head(node, "sparse_gaussian_process", std::same_as<Scalar, float>);
  return Access::make<SparseGaussianProcessRegressor<Kernel, Scalar, Item>>(
      read_sparse_process(node, read_kernel_and_samples<Kernel, Item>(node)));
}

template <class Kernel, class Scalar, class Item>
void write_json(Writer out, const GaussianProcessOutputs<Kernel, Scalar, Item>& model) {
  write_process<Kernel, Scalar, Item>(out, "gaussian_process_outputs", Access::state(model).shared);
  out("means", Access::state(model).means);
}

template <class Kernel, class Scalar, class Item>
auto read_json(const Node& node, As<GaussianProcessOutputs<Kernel, Scalar, Item>> /*type*/) {
  check_model_head(node, "gaussian_process_outputs", std::same_as<Scalar, float>);
  const auto means = node["means"].as<Vector>();
  if (means.size() == 0) node["means"].fail("is empty");
  return Access::make<GaussianProcessOutputs<Kernel, Scalar, Item>>(
      OutputsPosterior{read_exact_process(node, read_kernel_and_samples<Kernel, Item>(node), means.size()), means});
}

template <class Kernel, class Scalar, class Label, class Item>
void write_json(Writer out, const GaussianProcessClassifier<Kernel, Scalar, Label, Item>& model) {
  write_model_head(out, "gaussian_process_classifier", std::same_as<Scalar, float>);
  out("classes", model.classes());
  for (const ProcessPosterior& process : Access::state(model).latent)
    write_process<Kernel, double, Item>(out["latent"].append(), "gaussian_process", process);
  out("report", model.report());
}

/// With the given `classes`, whatever the file's are.
template <class Kernel, class Scalar, class Item, class Label>
auto read_process_classifier(const Node& node, std::vector<Label> classes) {
  const Index count = std::ssize(classes);
  if (count < 2 || !strictly_increase(classes)) node["classes"].fail("must be at least two, distinct and sorted");
  if (node["latent"].size() != (count > 2 ? count : 1))
    node["latent"].fail("needs a process for each class, or one for two");
  LatentProcesses<Label> state{std::move(classes), {}, node["report"].as<Report>()};
  for (Index k = 0; k < node["latent"].size(); ++k) {
    const Node one = node["latent"].at(k);
    state.latent.push_back(read_exact_process(one, read_kernel_and_samples<Kernel, Item>(one)));
    check_features(state.latent[k].data.samples.features(), state.latent[0].data.samples.features());
  }
  return Access::make<GaussianProcessClassifier<Kernel, Scalar, Label, Item>>(std::move(state));
}

template <class Kernel, class Scalar, class Label, class Item>
auto read_json(const Node& node, As<GaussianProcessClassifier<Kernel, Scalar, Label, Item>> /*type*/) {
  check_model_head(node, "gaussian_process_classifier", std::same_as<Scalar, float>);
  return read_process_classifier<Kernel, Scalar, Item>(node, node["classes"].as<std::vector<Label>>());
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/processes.ipp>
#endif
