#pragma once

#include <ridgeline/engine/kernels/points.hpp>
#include <ridgeline/io/codecs/kernel_models.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE void write_sample_rows(Writer out, const Samples& samples) {
  const Points& points = samples.points();
  if (!points.is_dense()) out("features", points.features());
  for (Index i = 0; i < points.size(); ++i) {
    const Line row = points[i];
    if (!points.is_dense()) write_json(out["indices"].append(), Indices(row.index, row.index + row.size));
    write_numbers(out[points.is_dense() ? "rows" : "values"].append(), row.value, row.size);
  }
}

RIDGELINE_INLINE Samples read_sample_rows(const Node& node) {
  if (node.has("rows")) return Samples(points_in_columns(node["rows"].as<Matrix>()));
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
  return Samples(Points(std::move(rows)));
}

RIDGELINE_INLINE void write_triangle(Writer out, const Matrix& L) {
  out.make_empty_list();
  for (Index j = 0; j < L.cols(); ++j) write_numbers(out.append(), &L(j, j), L.rows() - j);
}

RIDGELINE_INLINE Matrix read_triangle(const Node& node, Index n) {
  for (Index j = 0; j < n; ++j) {
    if (node.size() != n || node.at(j).size() != n - j || node.at(j).at(0).as<double>() == 0)
      node.fail("is no triangle of ", n, " columns");
  }
  Matrix L = Matrix::Zero(n, n);
  for (Index j = 0; j < n; ++j) std::copy_n(node.at(j).as<Vector>().data(), n - j, &L(j, j));
  return L;
}

RIDGELINE_INLINE KernelExpansion read_expansion(const Node& node, KernelAndSamples basis) {
  auto alpha = node["dual_coef"].as<Matrix>();
  if (alpha.rows() != basis.samples.size())
    node["dual_coef"].fail("has ", alpha.rows(), " entries for ", basis.samples.size(), " samples");
  check_intercepts(node["intercept"].size(), alpha.cols());
  return {std::move(basis.kernel), std::move(basis.samples), std::move(alpha), node["intercept"].as<Vector>(),
          node.get("report", Report{})};
}

}  // namespace ridgeline::detail
