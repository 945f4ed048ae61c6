#pragma once

// Feature maps and pipelines in a file.

#include <ridgeline/features/bag_of_words.hpp>
#include <ridgeline/features/feature_hasher.hpp>
#include <ridgeline/features/legendre_features.hpp>
#include <ridgeline/features/one_hot.hpp>
#include <ridgeline/features/polynomial_features.hpp>
#include <ridgeline/features/radial_features.hpp>
#include <ridgeline/features/random_features.hpp>
#include <ridgeline/features/selection_map.hpp>
#include <ridgeline/features/spline_features.hpp>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/io/codecs/json.hpp>
#include <ridgeline/io/column_map.hpp>
#include <ridgeline/models/pipeline_model.hpp>

namespace ridgeline::detail {

void write_json(Writer out, const ScalingMap& map);
void write_json(Writer out, const SelectionMap& map);
void write_json(Writer out, const PolynomialMap& map);
void write_json(Writer out, const LegendreMap& map);
void write_json(Writer out, const RadialMap& map);
void write_json(Writer out, const SplineMap& map);
void write_json(Writer out, const ProjectionMap& map);
void write_json(Writer out, const OneHotMap& map);
void write_json(Writer out, const TermMap& map);
void write_json(Writer out, const FeatureHasher& map);
void write_json(Writer out, const ColumnMap& map);
void write_json(Writer out, const MixedMap& map);
void write_json(Writer out, const SparseMap& map);
/// From the node of an encoder's map.
CellFormat read_cell_format(const Node& node);

void write_json(Writer out, const InputColumn& column);

ScalingMap read_json(const Node& node, As<ScalingMap>);
SelectionMap read_json(const Node& node, As<SelectionMap>);
PolynomialMap read_json(const Node& node, As<PolynomialMap>);
LegendreMap read_json(const Node& node, As<LegendreMap>);
RadialMap read_json(const Node& node, As<RadialMap>);
SplineMap read_json(const Node& node, As<SplineMap>);
ProjectionMap read_json(const Node& node, As<ProjectionMap>);
OneHotMap read_json(const Node& node, As<OneHotMap>);
TermMap read_json(const Node& node, As<TermMap>);
FeatureHasher read_json(const Node& node, As<FeatureHasher>);
ColumnMap read_json(const Node& node, As<ColumnMap>);
MixedMap read_json(const Node& node, As<MixedMap>);
SparseMap read_json(const Node& node, As<SparseMap>);
InputColumn read_json(const Node& node, As<InputColumn>);

/// The keys of a `CategoryMap` other than its type, which an encoder's column has too.
template <class Label>
void write_categories(Writer out, const CategoryMap<Label>& map) {
  out("categories", map.categories())("drop_first", map.drop_first());
  out("unseen", map.unseen() == Unseen::ignore ? "ignore" : "reject");
}

template <class Label>
CategoryMap<Label> read_categories(const Node& node) {
  const bool ignores = node.has("unseen") && node["unseen"].one_of(std::array{"reject", "ignore"}) == 1;
  return {node["categories"].as<std::vector<Label>>(), node.get("drop_first", false),
          ignores ? Unseen::ignore : Unseen::reject};
}

template <class Label>
void write_json(Writer out, const CategoryMap<Label>& map) {
  write_categories(out("type", "categories"), map);
}

template <class Label>
CategoryMap<Label> read_json(const Node& node, As<CategoryMap<Label>> /*type*/) {
  node.expect_type("categories");
  return read_categories<Label>(node);
}

inline void check_chained(const Node& step, Index inputs, Index given) {
  if (inputs != given) step.fail("takes ", inputs, " columns, but is given ", given);
}

template <class... Steps>
void write_json(Writer out, const PipelineModel<Steps...>& model) {
  const Writer steps = out("type", "pipeline")["steps"];
  [&]<std::size_t... place>(std::index_sequence<place...>) {
    (write_json(steps.append(), model.template step<place>()), ...);
  }(std::index_sequence_for<Steps...>());
}

template <class... Steps>
PipelineModel<Steps...> read_json(const Node& node, As<PipelineModel<Steps...>> /*type*/) {
  node.expect_type("pipeline");
  const Node steps = node["steps"];
  if (steps.size() != sizeof...(Steps))
    steps.fail("has ", steps.size(), " entries, but ", sizeof...(Steps), " were asked for");
  Index place = 0;
  Index given = 0;
  const auto next = [&]<class Step>(As<Step>) {
    const Node one = steps.at(place);
    Step step = one.as<Step>();
    if (place++ > 0) check_chained(one, step.inputs(), given);
    if constexpr (requires { step.outputs(); }) given = step.outputs();
    return step;
  };
  return PipelineModel<Steps...>{next(As<Steps>())...};
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/maps.ipp>
#endif
