#pragma once

// Gaussian processes in a file. Their factors are saved, since computing them again elsewhere would give other last
// digits.

#include <ridgeline/engine/kernels/kernel_factor.hpp>
#include <ridgeline/engine/model_files/kernel_model_codecs.hpp>
#include <ridgeline/models/gaussian_process_classifier.hpp>
#include <ridgeline/models/gaussian_process_outputs.hpp>
#include <ridgeline/models/sparse_gaussian_process_regressor.hpp>

namespace ridgeline::detail {

template <class Scalar, class Kernel, class Item>
Json write_process(const char* type, const ProcessPosterior& state) {
  if (state.mean.function) reject("a model file cannot hold a mean function: subtract it from the targets");
  const bool is_sparse = state.precision_root.size() > 0;
  Json json = model_json<Scalar>(type, {{"kernel", write_json(state.kernel.as<Kernel>())},
                                        {"noise", state.noise},
                                        {"mean", state.mean.constant},
                                        {"samples", write_samples<Item>(state.data.samples)}});
  if (!is_sparse)
    json.update({{"residuals", write_numbers(flat(state.data.targets))}, {"weights", write_json(state.data.weights)}});
  json.update({{"dual_coef", write_numbers(flat(state.alpha))}, {"factor", write_triangle(state.factor->lower)}});
  if (is_sparse) json["precision_factor"] = write_triangle(state.precision_root);
  if (state.given > state.data.size())
    json.update({{"given", state.given}, {"positions", state.data.rows}, {"has_repeats", state.has_repeats}});
  json["report"] = write_json(state.report);
  return json;
}

/// What the exact and the sparse process have alike, without the solution.
template <class Kernel, class Item>
ProcessPosterior read_prior(const Node& node) {
  auto [kernel, samples] = read_kernel_and_samples<Kernel, Item>(node);
  check_nonnegative("noise", node["noise"].as<double>());
  return {std::move(kernel), node["noise"].as<double>(), {node.get("mean", 0.0)}, {std::move(samples), {}, {}, {}}};
}

/// Reads the factor of the kernel plus `added`, and checks its diagonal to within `slack`.
inline void read_factor(const Node& node, ProcessPosterior& state, const Vector& added, double slack) {
  const Vector own = kernel_diagonal(state.kernel, state.data.samples, {0, added.size()});
  KernelFactor factor{read_triangle(node["factor"], added.size()), own + added, state.report.jitter,
                      own.lpNorm<Eigen::Infinity>()};
  const Eigen::ArrayXd misses = factor.lower.rowwise().squaredNorm() - factor.diagonal;
  if (!(misses.abs() <= 1e-6 * factor.diagonal.array() + slack).all())
    node["factor"].fail("is not that of the kernel and the noise");
  state.factor = std::make_shared<const KernelFactor>(std::move(factor));
}

/// The prior and the data of an exact process.
template <class Kernel, class Item>
ProcessPosterior read_observed(const Node& node, Index outputs) {
  auto state = read_prior<Kernel, Item>(node);
  const Index n = std::ssize(state.data.samples);
  const Vector weights = node.has("weights") ? read_per_sample(node, "weights", n) : Vector(Vector::Ones(n));
  state.data = observe(std::move(state.data.samples),
                       Matrix(read_per_sample(node, "residuals", n * outputs).reshaped(n, outputs)), weights);
  if (state.data.size() != n) node["weights"].fail("must be positive");
  state.given = node.get("given", n);
  state.has_repeats = node.get("has_repeats", false);
  const Indices& rows = state.data.rows = node.get("positions", state.data.rows);
  if (std::ssize(rows) != n || !strictly_increase(rows) || rows[0] < 0 || rows.back() >= state.given ||
      state.given > Index{1} << 53)
    node.fail("needs a position for each sample, in order and below the number given");
  return state;
}

/// The same with its solution.
template <class Kernel, class Item>
ProcessPosterior read_exact_process(const Node& node, Index outputs = 1) {
  auto state = read_observed<Kernel, Item>(node, outputs);
  const Index n = state.data.size();
  state.report = node["report"].as<Report>();
  state.alpha = read_per_sample(node, "dual_coef", n * outputs).reshaped(n, outputs);
  read_factor(node, state, row_noises(state.noise, state.data.weights).array() + state.report.jitter, 0);
  return state;
}

template <class Kernel, class Scalar, class Item>
struct Codec<GaussianProcessRegressor<Kernel, Scalar, Item>> {
  using Model = GaussianProcessRegressor<Kernel, Scalar, Item>;

  static Json write(const Model& model) {
    return write_process<Scalar, Kernel, Item>("gaussian_process", Access::state(model));
  }

  static Model read(const Node& node) {
    check_model_head<Scalar>(node, "gaussian_process");
    if (node.has("factor")) return Access::make<Model>(read_exact_process<Kernel, Item>(node));
    // Factoring costs far more than the file's length, so it waits until the model is used.
    return Access::make<Model>(read_observed<Kernel, Item>(node, 1), [](ProcessPosterior& state) { state.solve(); });
  }
};

template <class Kernel, class Scalar, class Item>
struct Codec<SparseGaussianProcessRegressor<Kernel, Scalar, Item>> {
  using Model = SparseGaussianProcessRegressor<Kernel, Scalar, Item>;

  static Json write(const Model& model) {
    return write_process<Scalar, Kernel, Item>("sparse_gaussian_process", Access::state(model));
  }

  static Model read(const Node& node) {
    check_model_head<Scalar>(node, "sparse_gaussian_process");
    auto state = read_prior<Kernel, Item>(node);
    const Index m = std::ssize(state.data.samples);
    state.report = node["report"].as<Report>();
    state.alpha = read_per_sample(node, "dual_coef", m);
    read_factor(node, state, Vector::Zero(m), 2 * state.report.jitter);
    state.precision_root = read_triangle(node["precision_factor"], m);
    return Access::make<Model>(std::move(state));
  }
};

template <class Kernel, class Scalar, class Item>
struct Codec<GaussianProcessOutputs<Kernel, Scalar, Item>> {
  using Model = GaussianProcessOutputs<Kernel, Scalar, Item>;

  static Json write(const Model& model) {
    Json json = write_process<Scalar, Kernel, Item>("gaussian_process_outputs", Access::state(model).shared);
    json["means"] = write_json(Access::state(model).means);
    return json;
  }

  static Model read(const Node& node) {
    check_model_head<Scalar>(node, "gaussian_process_outputs");
    const auto means = node["means"].as<Vector>();
    if (means.size() == 0) node["means"].fail("is empty");
    return Access::make<Model>(OutputsPosterior{read_exact_process<Kernel, Item>(node, means.size()), means});
  }
};

template <class Kernel, class Scalar, class Label, class Item>
struct Codec<GaussianProcessClassifier<Kernel, Scalar, Label, Item>> {
  using Model = GaussianProcessClassifier<Kernel, Scalar, Label, Item>;

  static Json write(const Model& model) {
    Json latent = Json::array();
    for (const auto& process : Access::state(model).latent)
      latent.push_back(write_process<double, Kernel, Item>("gaussian_process", process));
    return model_json<Scalar>("gaussian_process_classifier", {{"classes", write_json(model.classes())},
                                                              {"latent", std::move(latent)},
                                                              {"report", write_json(model.report())}});
  }

  static Model read(const Node& node) { return read_with(node, node["classes"].as<std::vector<Label>>()); }

  static Model read_with(const Node& node, std::vector<Label> classes) {
    check_model_head<Scalar>(node, "gaussian_process_classifier");
    const Index count = std::ssize(classes);
    if (count < 2 || !strictly_increase(classes)) node["classes"].fail("must be at least two, distinct and sorted");
    if (node["latent"].size() != (count > 2 ? count : 1))
      node["latent"].fail("needs a process for each class, or one for two");
    LatentProcesses<Label> state{std::move(classes), {}, node["report"].as<Report>()};
    for (Index k = 0; k < node["latent"].size(); ++k) {
      state.latent.push_back(read_exact_process<Kernel, Item>(node["latent"].at(k)));
      check_features(state.latent[k].data.samples.features(), state.latent[0].data.samples.features());
    }
    return Access::make<Model>(std::move(state));
  }
};

}  // namespace ridgeline::detail
