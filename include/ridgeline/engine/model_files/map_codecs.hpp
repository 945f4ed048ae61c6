#pragma once

// Feature maps and pipelines in a file.

#include <ridgeline/engine/model_files/json_node.hpp>
#include <ridgeline/features/bag_of_words.hpp>
#include <ridgeline/features/feature_hasher.hpp>
#include <ridgeline/features/legendre_features.hpp>
#include <ridgeline/features/polynomial_features.hpp>
#include <ridgeline/features/radial_features.hpp>
#include <ridgeline/features/random_features.hpp>
#include <ridgeline/features/spline_features.hpp>
#include <ridgeline/features/standardizer.hpp>
#include <ridgeline/io/column_map.hpp>
#include <ridgeline/models/pipeline_model.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<RadialBasis, 2> basis_names{{"gaussian", "thin_plate"}};
inline constexpr NamedValues<Activation, 2> activation_names{{"cosine", "relu"}};
inline constexpr NamedValues<Unseen, 2> unseen_names{{"reject", "ignore"}};
inline constexpr NamedValues<TermWeight, 3> term_weight_names{{"count", "presence", "tf_idf"}};

template <std::same_as<ScalingMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "scaling";
  static Json write(const Map& map) {
    return {{"type", type}, {"center", write_json(map.center())}, {"scale", write_json(map.scale())}};
  }
  static Map read(const Node& node) { return {node["center"].as<Vector>(), node["scale"].as<Vector>()}; }
};

template <std::same_as<PolynomialMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "polynomial";
  static Json write(const Map& map) {
    return {{"type", type},
            {"inputs", map.inputs()},
            {"degree", map.degree()},
            {"interactions_only", map.interactions_only()}};
  }
  static Map read(const Node& node) {
    return {node["inputs"].as<int>(), node["degree"].as<int>(), node.get("interactions_only", false)};
  }
};

template <std::same_as<LegendreMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "legendre";
  static Json write(const Map& map) {
    return {{"type", type},
            {"center", write_json(map.center())},
            {"radius", write_json(map.radius())},
            {"degree", map.degree()}};
  }
  static Map read(const Node& node) {
    return {node["center"].as<Vector>(), node["radius"].as<Vector>(), node["degree"].as<int>()};
  }
};

template <std::same_as<RadialMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "radial";
  static Json write(const Map& map) {
    return {{"type", type},
            {"basis", basis_names.write(map.basis())},
            {"centers", write_json(Matrix(map.centers().transpose()))},
            {"widths", write_json(map.widths())}};
  }
  static Map read(const Node& node) {
    return {basis_names.read(node["basis"]), node["centers"].as<Matrix>().transpose(), node["widths"].as<Vector>()};
  }
};

template <std::same_as<SplineMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "spline";
  static Json write(const Map& map) { return {{"type", type}, {"knots", map.knots()}, {"degree", map.degree()}}; }
  static Map read(const Node& node) {
    return {node["knots"].as<std::vector<std::vector<double>>>(), node["degree"].as<int>()};
  }
};

template <std::same_as<ProjectionMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "projection";
  static Json write(const Map& map) {
    return {{"type", type},
            {"activation", activation_names.write(map.activation())},
            {"directions", write_json(map.directions())},
            {"offsets", write_json(map.offsets())},
            {"amplitude", map.amplitude()}};
  }
  static Map read(const Node& node) {
    return {activation_names.read(node["activation"]), node["directions"].as<Matrix>(), node["offsets"].as<Vector>(),
            node["amplitude"].as<double>()};
  }
};

template <class Label>
struct Codec<CategoryMap<Label>> {
  static constexpr const char* type = "categories";
  static Json write(const CategoryMap<Label>& map) {
    return {{"type", type},
            {"categories", write_json(map.categories())},
            {"drop_first", map.drop_first()},
            {"unseen", unseen_names.write(map.unseen())}};
  }
  static CategoryMap<Label> read(const Node& node) {
    return {node["categories"].as<std::vector<Label>>(), node.get("drop_first", false),
            unseen_names.get(node, "unseen")};
  }
};

template <std::same_as<OneHotMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "one_hot";

  static Json write(const Map& map) {
    Json columns = Json::array();
    for (const auto& [j, categories] : map.columns()) {
      columns.push_back(write_json(categories));
      columns.back()["column"] = j;
      columns.back().erase("type");
    }
    return {{"type", type}, {"inputs", map.inputs()}, {"columns", columns}};
  }

  static Map read(const Node& node) {
    OneHotMap::Columns columns;
    for (Index k = 0; k < node["columns"].size(); ++k) {
      const Node one = node["columns"].at(k);
      if (!columns.emplace(one["column"].as<Index>(), Codec<CategoryMap<double>>::read(one)).second)
        one.fail("repeats a column");
    }
    return {node["inputs"].as<int>(), std::move(columns)};
  }
};

template <std::same_as<TermMap> Map>
struct Codec<Map> {
  static constexpr const char* type = "terms";

  static Json write(const Map& map) {
    const BagOfWords s = map.settings();
    return {{"type", type},
            {"min_ngram", s.min_ngram},
            {"max_ngram", s.max_ngram},
            {"lowercase", s.lowercase},
            {"min_length", s.min_length},
            {"min_texts", s.min_texts},
            {"weight", term_weight_names.write(s.weight)},
            {"terms", write_json(map.names())},
            {"idf", write_json(map.idf())}};
  }

  static Map read(const Node& node) {
    const BagOfWords settings{.min_ngram = node.get("min_ngram", 1),
                              .max_ngram = node.get("max_ngram", 1),
                              .lowercase = node.get("lowercase", true),
                              .min_length = node.get("min_length", 1),
                              .min_texts = node.get("min_texts", 0.0),
                              .weight = term_weight_names.get(node, "weight")};
    return {settings, node["terms"].as<Names>(), node["idf"].as<Vector>()};
  }
};

template <std::same_as<FeatureHasher> Map>
struct Codec<Map> {
  static constexpr const char* type = "hashing";
  static Json write(const Map& map) { return {{"type", type}, {"features", map.features}, {"seed", map.seed}}; }
  static Map read(const Node& node) {
    return Map{.features = node["features"].as<Index>(), .seed = node.get("seed", std::uint64_t{0})}.fit(Names{""});
  }
};

/// A `MixedMap` lists its numbers first, so that without interactions a `ColumnMap` reads the same features from it.
template <class Map>
  requires std::same_as<Map, ColumnMap> || std::same_as<Map, MixedMap>
struct Codec<Map> {
  static constexpr const char* type = "columns";
  static constexpr bool is_mixed = std::same_as<Map, MixedMap>;

  static Json write(const Map& map) {
    const ColumnTerms& terms = Access::state(map);
    Json json{{"type", type}, {"columns", Json::array()}};
    Indices places(terms.columns().size());
    for (const ColumnTerm& term : terms.terms()) {
      if (term.second >= 0) continue;
      places[term.first] = std::ssize(json["columns"]);
      json["columns"].push_back(write_column(terms.columns()[term.first]));
    }
    for (const ColumnTerm& term : terms.terms()) {
      if (term.second < 0) continue;
      json["interactions"].push_back(
          {{"first", places[term.first]}, {"second", places[term.second]}, {"pairs", term.pairs}});
    }
    if (is_mixed) json["mixed"] = true;
    return json;
  }

  static Map read(const Node& node) {
    if (node.get("mixed", false) != is_mixed && (is_mixed || node.has("interactions")))
      node.fail(is_mixed ? "is a ColumnMap, but a MixedMap was asked for"
                         : "is a MixedMap, but a ColumnMap was asked for");
    std::vector<InputColumn> columns(node["columns"].size());
    for (Index j = 0; j < std::ssize(columns); ++j) columns[j] = read_column(node["columns"].at(j));
    std::vector<ColumnTerm> interactions(node.has("interactions") ? node["interactions"].size() : 0);
    for (Index k = 0; k < std::ssize(interactions); ++k) {
      const Node one = node["interactions"].at(k);
      interactions[k] = {one["first"].as<Index>(), one["second"].as<Index>()};
      for (const Indices& pair : one.get("pairs", std::vector<Indices>())) {
        if (pair.size() != 2) one["pairs"].fail("must each have two entries");
        interactions[k].pairs.push_back({pair[0], pair[1]});
      }
    }
    return Map(Access::make<ColumnMap>(ColumnTerms(std::move(columns), interactions)));
  }

 private:
  static constexpr NamedValues<Notation, 3> notation_names{{"number", "date", "time"}};

  static Json write_column(const InputColumn& one) {
    Json json{{"name", write_json(one.name)}};
    if (one.categories) json.update(write_json(*one.categories));
    if (one.fill) json["fill"] = *one.fill;
    if (!one.order.empty()) json["order"] = one.order;
    if (one.notation != Notation::number) json["notation"] = notation_names.write(one.notation);
    json.erase("type");
    return json;
  }

  static InputColumn read_column(const Node& node) {
    InputColumn one{.name = node["name"].as<std::string>(),
                    .order = node.get("order", Indices()),
                    .notation = notation_names.get(node, "notation")};
    if (node.has("categories")) one.categories = Codec<CategoryMap<std::string>>::read(node);
    if (node.has("fill")) one.fill = node["fill"].as<double>();
    return one;
  }
};

inline void check_chained(const Node& step, Index inputs, Index given) {
  if (inputs != given) step.fail(concat("takes ", inputs, " columns, but is given ", given));
}

template <class... Steps>
struct Codec<PipelineModel<Steps...>> {
  static Json write(const PipelineModel<Steps...>& model) {
    Json steps = Json::array();
    [&]<std::size_t... place>(std::index_sequence<place...>) {
      (steps.push_back(write_json(model.template step<place>())), ...);
    }(std::index_sequence_for<Steps...>());
    return {{"type", "pipeline"}, {"steps", steps}};
  }

  static PipelineModel<Steps...> read(const Node& node) {
    node.expect_type("pipeline");
    const Node steps = node["steps"];
    if (steps.size() != sizeof...(Steps))
      steps.fail(concat("has ", steps.size(), " entries, but ", sizeof...(Steps), " were asked for"));
    Index place = 0;
    Index given = 0;
    const auto next = [&]<class Step>(std::type_identity<Step>) {
      const Node one = steps.at(place);
      Step step = one.as<Step>();
      if (place++ > 0) check_chained(one, step.inputs(), given);
      if constexpr (requires { step.outputs(); }) given = step.outputs();
      return step;
    };
    return PipelineModel<Steps...>{next(std::type_identity<Steps>())...};
  }
};

}  // namespace ridgeline::detail
