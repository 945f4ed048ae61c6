#pragma once

#include <ridgeline/engine/model_files/json_tree.hpp>
#include <ridgeline/io/codecs/maps.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<RadialBasis, 2> basis_names{{"gaussian", "thin_plate"}};
inline constexpr NamedValues<Activation, 2> activation_names{{"cosine", "relu"}};
inline constexpr NamedValues<TermWeight, 3> term_weight_names{{"count", "presence", "tf_idf"}};
inline constexpr NamedValues<Flagged, 3> flagged_names{{"reject", "number", "missing"}};
inline constexpr NamedValues<Notation, 3> notation_names{{"number", "date", "time"}};

RIDGELINE_INLINE void write_json(Writer out, const ScalingMap& map) {
  out("type", "scaling")("center", map.center())("scale", map.scale());
}

RIDGELINE_INLINE ScalingMap read_json(const Node& node, As<ScalingMap>) {
  node.expect_type("scaling");
  return {node["center"].as<Vector>(), node["scale"].as<Vector>()};
}

RIDGELINE_INLINE void write_json(Writer out, const SelectionMap& map) {
  out("type", "selection")("inputs", map.inputs())("columns", map.columns());
}

RIDGELINE_INLINE SelectionMap read_json(const Node& node, As<SelectionMap>) {
  node.expect_type("selection");
  return {node["inputs"].as<int>(), node["columns"].as<Indices>()};
}

RIDGELINE_INLINE void write_json(Writer out, const PolynomialMap& map) {
  out("type", "polynomial")("inputs", map.inputs())("degree", map.degree());
  out("interactions_only", map.interactions_only());
}

RIDGELINE_INLINE PolynomialMap read_json(const Node& node, As<PolynomialMap>) {
  node.expect_type("polynomial");
  return {node["inputs"].as<int>(), node["degree"].as<int>(), node.get("interactions_only", false)};
}

RIDGELINE_INLINE void write_json(Writer out, const LegendreMap& map) {
  out("type", "legendre")("center", map.center())("radius", map.radius())("degree", map.degree());
}

RIDGELINE_INLINE LegendreMap read_json(const Node& node, As<LegendreMap>) {
  node.expect_type("legendre");
  return {node["center"].as<Vector>(), node["radius"].as<Vector>(), node["degree"].as<int>()};
}

RIDGELINE_INLINE void write_json(Writer out, const RadialMap& map) {
  out("type", "radial")("basis", basis_names.of(map.basis()));
  out("centers", Matrix(map.centers().transpose()))("widths", map.widths())("stretch", map.stretch());
}

RIDGELINE_INLINE RadialMap read_json(const Node& node, As<RadialMap>) {
  node.expect_type("radial");
  return {basis_names.read(node["basis"]), node["centers"].as<Matrix>().transpose(), node["widths"].as<Vector>(),
          node.get("stretch", Vector())};
}

RIDGELINE_INLINE void write_json(Writer out, const SplineMap& map) {
  out("type", "spline")("knots", map.knots())("degree", map.degree());
  if (map.drop_first()) out("drop_first", true);
}

RIDGELINE_INLINE SplineMap read_json(const Node& node, As<SplineMap>) {
  node.expect_type("spline");
  return {node["knots"].as<std::vector<std::vector<double>>>(), node["degree"].as<int>(),
          node.get("drop_first", false)};
}

RIDGELINE_INLINE void write_json(Writer out, const ProjectionMap& map) {
  out("type", "projection")("activation", activation_names.of(map.activation()));
  out("directions", map.directions())("offsets", map.offsets())("amplitude", map.amplitude());
}

RIDGELINE_INLINE ProjectionMap read_json(const Node& node, As<ProjectionMap>) {
  node.expect_type("projection");
  return {activation_names.read(node["activation"]), node["directions"].as<Matrix>(), node["offsets"].as<Vector>(),
          node["amplitude"].as<double>()};
}

RIDGELINE_INLINE void write_json(Writer out, const OneHotMap& map) {
  out("type", "one_hot")("inputs", map.inputs())["columns"].make_empty_list();
  for (const auto& [j, categories] : map.columns()) write_categories(out["columns"].append()("column", j), categories);
}

RIDGELINE_INLINE OneHotMap read_json(const Node& node, As<OneHotMap>) {
  node.expect_type("one_hot");
  OneHotMap::Columns columns;
  for (Index k = 0; k < node["columns"].size(); ++k) {
    const Node one = node["columns"].at(k);
    if (!columns.emplace(one["column"].as<Index>(), read_categories<double>(one)).second) one.fail("repeats a column");
  }
  return {node["inputs"].as<int>(), std::move(columns)};
}

RIDGELINE_INLINE void write_json(Writer out, const TermMap& map) {
  const BagOfWords s = map.settings();
  out("type", "terms")("min_ngram", s.min_ngram)("max_ngram", s.max_ngram)("lowercase", s.lowercase);
  out("min_length", s.min_length)("min_texts", s.min_texts)("weight", term_weight_names.of(s.weight));
  out("terms", map.names())("idf", map.idf());
}

RIDGELINE_INLINE TermMap read_json(const Node& node, As<TermMap>) {
  node.expect_type("terms");
  const BagOfWords settings{.min_ngram = node.get("min_ngram", 1),
                            .max_ngram = node.get("max_ngram", 1),
                            .lowercase = node.get("lowercase", true),
                            .min_length = node.get("min_length", 1),
                            .min_texts = node.get("min_texts", 0.0),
                            .weight = term_weight_names.get(node, "weight")};
  return {settings, node["terms"].as<Names>(), node["idf"].as<Vector>()};
}

RIDGELINE_INLINE void write_json(Writer out, const FeatureHasher& map) {
  out("type", "hashing")("features", map.features)("seed", map.seed);
}

RIDGELINE_INLINE FeatureHasher read_json(const Node& node, As<FeatureHasher>) {
  node.expect_type("hashing");
  const FeatureHasher hasher{.features = node["features"].as<Index>(), .seed = node.get("seed", std::uint64_t{0})};
  return hasher.fit(Names{""});
}

RIDGELINE_INLINE void write_json(Writer out, const InputColumn& column) {
  out("name", column.name);
  if (column.categories) write_categories(out, *column.categories);
  if (column.fill) out("fill", *column.fill);
  if (!column.order.empty()) out("order", column.order);
  if (column.notation != Notation::number) out("notation", notation_names.of(column.notation));
  if (column.typical) out("typical", *column.typical);
  if (!column.placeholders.empty()) out("placeholders", column.placeholders);
  if (!column.unit.empty()) out("unit", column.unit);
  if (column.is_log) out("log", true);
  if (column.has_flag) out("flag", true);
  if (column.words) out("words", *column.words);
}

RIDGELINE_INLINE InputColumn read_json(const Node& node, As<InputColumn>) {
  InputColumn column{.name = node["name"].as<std::string>(),
                     .order = node.get("order", Indices()),
                     .notation = notation_names.get(node, "notation"),
                     .placeholders = node.get("placeholders", Names()),
                     .unit = node.get("unit", std::string()),
                     .is_log = node.get("log", false),
                     .has_flag = node.get("flag", false)};
  if (node.has("words")) column.words = node["words"].as<TermMap>();
  if (node.has("categories")) column.categories = read_categories<std::string>(node);
  if (node.has("fill")) column.fill = node["fill"].as<double>();
  if (node.has("typical")) column.typical = node["typical"].as<double>();
  return column;
}

/// A `MixedMap` lists its numbers first, so that without flags and interactions a `ColumnMap` reads the same features
/// from it.
inline void write_column_terms(Writer out, const ColumnTerms& terms) {
  out("type", "columns")["columns"].make_empty_list();
  const CellFormat format = terms.format();
  if (!format.missing.empty()) out("missing", format.missing);
  if (format.decimal) out("decimal", std::string(1, *format.decimal));
  if (!format.date_formats.empty()) out("date_formats", format.date_formats);
  if (format.ignore_case) out("ignore_case", *format.ignore_case);
  if (format.flagged != Flagged::reject) out("flagged", flagged_names.of(format.flagged));
  Indices places(terms.columns().size());
  Index written = 0;
  for (const ColumnTerm& term : terms.terms()) {
    if (term.second >= 0 || term.is_flag) continue;
    places[term.first] = written++;
    write_json(out["columns"].append(), terms.columns()[term.first]);
  }
  for (const ColumnTerm& term : terms.terms()) {
    if (term.second < 0) continue;
    std::vector<Indices> pairs;
    pairs.reserve(term.pairs.size());
    for (const auto& [first, second] : term.pairs) pairs.push_back({first, second});
    out["interactions"].append()("first", places[term.first])("second", places[term.second])("pairs", pairs);
  }
}

RIDGELINE_INLINE CellFormat read_cell_format(const Node& node) {
  constexpr std::array marks{".", ","};
  CellFormat format{.missing = node.get("missing", Names()),
                    .date_formats = node.get("date_formats", Names()),
                    .flagged = flagged_names.get(node, "flagged")};
  if (node.has("ignore_case")) format.ignore_case = node["ignore_case"].as<bool>();
  if (node.has("decimal")) format.decimal = *marks[node["decimal"].one_of(marks)];
  return format;
}

inline ColumnMap read_column_terms(const Node& node) {
  auto columns = node["columns"].as<std::vector<InputColumn>>();
  std::vector<ColumnTerm> interactions(node.has("interactions") ? node["interactions"].size() : 0);
  for (Index k = 0; k < std::ssize(interactions); ++k) {
    const Node one = node["interactions"].at(k);
    interactions[k] = {one["first"].as<Index>(), one["second"].as<Index>()};
    for (const Indices& pair : one.get("pairs", std::vector<Indices>())) {
      if (pair.size() != 2) one["pairs"].fail("must each have two entries");
      interactions[k].pairs.push_back({pair[0], pair[1]});
    }
  }
  return ColumnMap(std::move(columns), interactions, read_cell_format(node));
}

RIDGELINE_INLINE void write_json(Writer out, const ColumnMap& map) { write_column_terms(out, map); }

RIDGELINE_INLINE ColumnMap read_json(const Node& node, As<ColumnMap>) {
  node.expect_type("columns");
  ColumnMap map = read_column_terms(node);
  if (node.get("mixed", false) && std::ssize(map.terms()) > map.inputs())
    node.fail("is a MixedMap, but a ColumnMap was asked for");
  return map;
}

RIDGELINE_INLINE void write_json(Writer out, const SparseMap& map) {
  write_column_terms(out, map);
  out("sparse", true);
}

RIDGELINE_INLINE SparseMap read_json(const Node& node, As<SparseMap>) { return SparseMap(node.as<ColumnMap>()); }

RIDGELINE_INLINE void write_json(Writer out, const MixedMap& map) {
  write_column_terms(out, map);
  out("mixed", true);
}

RIDGELINE_INLINE MixedMap read_json(const Node& node, As<MixedMap>) {
  node.expect_type("columns");
  if (!node.get("mixed", false)) node.fail("is a ColumnMap, but a MixedMap was asked for");
  return MixedMap(read_column_terms(node));
}

}  // namespace ridgeline::detail
