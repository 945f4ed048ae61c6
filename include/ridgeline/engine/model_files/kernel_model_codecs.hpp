#pragma once

// Models that keep their training samples, in a file.

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/engine/model_files/kernel_codecs.hpp>
#include <ridgeline/engine/model_files/linear_codecs.hpp>
#include <ridgeline/general/nystrom.hpp>
#include <ridgeline/models/kernel_regressor.hpp>

namespace ridgeline::detail {

/// `{"rows": [...]}`; or if sparse, the number of features and each row's indices and values.
template <>
struct Codec<Points> {
  static Json write(const Points& points) {
    Json values = Json::array();
    Json indices = Json::array();
    for (Index i = 0; i < points.size(); ++i) {
      values.push_back(write_numbers(ConstVectorMap(points[i].value, points[i].size)));
      if (!points.is_dense()) indices.push_back(Indices(points[i].index, points[i].index + points[i].size));
    }
    if (points.is_dense()) return {{"rows", values}};
    return {{"features", points.features()}, {"indices", indices}, {"values", values}};
  }

  static Points read(const Node& node) {
    if (node.has("rows")) return points_in_columns(node["rows"].as<Matrix>());
    Compressed rows{.length = node["features"].as<int>()};
    check_at_least("features", rows.length, 1);
    check_memory("the list of features", rows.length, 1, 8);
    if (node["indices"].size() != node["values"].size()) node.fail("needs as many lists of indices as of values");
    for (Index i = 0; i < node["values"].size(); ++i) {
      const auto indices = node["indices"].at(i).as<Indices>();
      const auto values = node["values"].at(i).as<Vector>();
      if (std::ssize(indices) != values.size()) node["indices"].at(i).fail("needs an index for each value");
      for (Index e = 0; e < values.size(); ++e) {
        if (indices[e] <= (e > 0 ? indices[e - 1] : -1) || indices[e] >= rows.length)
          node["indices"].at(i).fail("must increase, within the features");
        rows.push(indices[e], values[e]);
      }
      rows.end_line();
    }
    return Points(std::move(rows));
  }
};

/// The columns of a lower triangle, each from its diagonal down.
inline Json write_triangle(const Matrix& L) {
  Json columns = Json::array();
  for (Index j = 0; j < L.cols(); ++j) columns.push_back(write_numbers(L.col(j).tail(L.rows() - j)));
  return columns;
}

inline Matrix read_triangle(const Node& node, Index n) {
  for (Index j = 0; j < n; ++j) {
    if (node.size() != n || node.at(j).size() != n - j || node.at(j).at(0).as<double>() == 0)
      node.fail(concat("is no triangle of ", n, " columns"));
  }
  Matrix L = Matrix::Zero(n, n);
  for (Index j = 0; j < n; ++j) L.col(j).segment(j, n - j) = node.at(j).as<Vector>();
  return L;
}

template <class Item>
Json write_samples(const Samples& samples) {
  if constexpr (std::is_void_v<Item>)
    return write_json(samples.points());
  else
    return write_json(list_of<Item>(samples, {0, samples.size()}));
}

template <class Kernel, class Item>
std::pair<ErasedKernel, Samples> read_kernel_and_samples(const Node& node) {
  ErasedKernel kernel = erased_kernel<Item>(node["kernel"].as<Kernel>());
  Samples samples;
  if constexpr (std::is_void_v<Item>)
    samples = Samples(node["samples"].as<Points>());
  else
    samples = samples_of(node["samples"].as<std::vector<Item>>());
  check_not_empty(samples.size(), samples.features());
  kernel.check(samples.features());
  return {std::move(kernel), std::move(samples)};
}

/// The numbers under `key`, one for each of `n` samples.
inline Vector read_per_sample(const Node& node, const char* key, Index n) {
  if (node[key].size() != n) node[key].fail(concat("has ", node[key].size(), " entries for ", n, " samples"));
  return node[key].as<Vector>();
}

template <class Kernel, class Scalar, int Outputs, class Item>
struct Codec<KernelRegressor<Kernel, Scalar, Outputs, Item>> {
  using Model = KernelRegressor<Kernel, Scalar, Outputs, Item>;

  static Json write(const Model& model) {
    const auto& state = Access::state(model);
    return model_json<Scalar>("kernel_regressor", {{"kernel", write_json(state.kernel.template as<Kernel>())},
                                                   {"samples", write_samples<Item>(state.samples)},
                                                   {"dual_coef", write_json(state.alpha)},
                                                   {"intercept", write_json(state.intercept)},
                                                   {"report", write_json(state.report)}});
  }

  static Model read(const Node& node) {
    check_model_head<Scalar>(node, "kernel_regressor");
    auto [kernel, samples] = read_kernel_and_samples<Kernel, Item>(node);
    auto alpha = node["dual_coef"].as<Matrix>();
    if (alpha.rows() != std::ssize(samples))
      node["dual_coef"].fail(concat("has ", alpha.rows(), " entries for ", samples.size(), " samples"));
    if (Outputs == 1 && alpha.cols() != 1) node.fail(concat("has ", alpha.cols(), " outputs, but one was asked for"));
    check_intercepts(node["intercept"].size(), alpha.cols());
    return Access::make<Model>(KernelExpansion{std::move(kernel), std::move(samples), std::move(alpha),
                                               node["intercept"].as<Vector>(), node.get("report", Report{})});
  }
};

template <class Kernel, class Item>
struct Codec<NystromMap<Kernel, Item>> {
  static constexpr const char* type = "nystrom";

  static Json write(const NystromMap<Kernel, Item>& map) {
    const auto& state = Access::state(map);
    return {{"type", type},
            {"kernel", write_json(state.kernel.template as<Kernel>())},
            {"samples", write_samples<Item>(state.samples)},
            {"factor", write_triangle(state.lower)}};
  }

  static NystromMap<Kernel, Item> read(const Node& node) {
    auto [kernel, samples] = read_kernel_and_samples<Kernel, Item>(node);
    Matrix lower = read_triangle(node["factor"], std::ssize(samples));
    return Access::make<NystromMap<Kernel, Item>>(Landmarks{std::move(kernel), std::move(samples), std::move(lower)});
  }
};

}  // namespace ridgeline::detail
