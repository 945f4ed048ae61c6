#pragma once

#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/model_files/json_tree.hpp>
#include <ridgeline/io/codecs/json.hpp>

namespace ridgeline::detail {

RIDGELINE_INLINE Writer Writer::operator[](const char* key) const {
  Json& json = JsonAccess::of(*this);
  if (json.is_null()) {
    constexpr std::size_t usual_keys = 16;  // an object that outgrows its room copies all that it holds
    json = Json::object();
    json.get_ref<Json::object_t&>().reserve(usual_keys);
  }
  return Writer(&json[key]);
}

RIDGELINE_INLINE Writer Writer::append() const { return Writer(&JsonAccess::of(*this).emplace_back()); }
RIDGELINE_INLINE void Writer::make_empty_list() const { JsonAccess::of(*this) = Json::array(); }
RIDGELINE_INLINE void Writer::make_empty_object() const { JsonAccess::of(*this) = Json::object(); }

/// The way from `json` down to `wanted`, such as ".steps[1].coef". Only a message needs it, so no node keeps its own.
inline std::optional<std::string> way_to(const Json& json, const void* wanted) {
  if (&json == wanted) return "";
  if (!json.is_structured()) return std::nullopt;
  for (auto item = json.begin(); item != json.end(); ++item) {
    if (const auto rest = way_to(*item, wanted))
      return json.is_object() ? concat(".", item.key(), *rest) : concat("[", item - json.begin(), "]", *rest);
  }
  return std::nullopt;
}

RIDGELINE_INLINE void Node::fail_with(std::initializer_list<Phrase> phrases) const {
  const std::string way = way_to(file_->root, json_).value_or("");
  fail_to_parse(at_file(file_->source), ": ", way.empty() ? "the file" : way.substr(1), " ", parts_of(phrases));
}

RIDGELINE_INLINE void Node::fail_as_inconsistent(const Error& error) const { fail("is inconsistent: ", error.parts()); }

RIDGELINE_INLINE Node::Kind Node::kind() const {
  switch (JsonAccess::of(*this).type()) {
    case Json::value_t::null: return Kind::null;
    case Json::value_t::boolean: return Kind::boolean;
    case Json::value_t::string: return Kind::text;
    case Json::value_t::array: return Kind::list;
    case Json::value_t::object: return Kind::object;
    default: return Kind::number;
  }
}

RIDGELINE_INLINE bool Node::has(const char* key) const {
  const Json& json = JsonAccess::of(*this);
  return json.contains(key) && !json.at(key).is_null();
}

RIDGELINE_INLINE Node Node::operator[](const char* key) const {
  if (!has(key)) fail("lacks \"", key, "\"");
  return {*file_, &JsonAccess::of(*this).at(key)};
}

RIDGELINE_INLINE Index Node::count_keys() const { return static_cast<Index>(JsonAccess::of(*this).size()); }

RIDGELINE_INLINE Index Node::size() const {
  if (kind() != Kind::list) fail("is not a list");
  return static_cast<Index>(JsonAccess::of(*this).size());
}

RIDGELINE_INLINE Node Node::at(Index i) const {
  if (i >= size()) fail("is too short a list");
  return {*file_, &JsonAccess::of(*this)[static_cast<std::size_t>(i)]};
}

RIDGELINE_INLINE Index Node::count_values() const {
  if (!JsonAccess::of(*this).is_structured()) return 1;
  Index count = 0;
  for (const Json& item : JsonAccess::of(*this)) count += Node(*file_, &item).count_values();
  return count;
}

RIDGELINE_INLINE std::size_t Node::one_of(std::span<const char* const> names) const {
  const auto name = as<std::string>();
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) fail("has the unknown value ", in_quotes(name));
  return static_cast<std::size_t>(found - names.begin());
}

RIDGELINE_INLINE std::string Node::type() const { return (*this)["type"].as<std::string>(); }

RIDGELINE_INLINE void Node::expect_type(std::string_view wanted) const {
  if (type() != wanted) fail("is of type ", in_quotes(type()), ", but \"", wanted, "\" was asked for");
}

RIDGELINE_INLINE void write_json(Writer out, bool value) { JsonAccess::of(out) = value; }

RIDGELINE_INLINE bool read_json(const Node& node, As<bool>) {
  if (node.kind() != Node::Kind::boolean) node.fail("is not true or false");
  return JsonAccess::of(node).get<bool>();
}

RIDGELINE_INLINE void write_number(Writer out, double value) {
  JsonAccess::of(out) = std::isfinite(value) ? Json(value) : Json();
}
RIDGELINE_INLINE void write_number(Writer out, std::int64_t value) { JsonAccess::of(out) = value; }
RIDGELINE_INLINE void write_number(Writer out, std::uint64_t value) { JsonAccess::of(out) = value; }

RIDGELINE_INLINE double read_real(const Node& node, double largest) {
  const Json& json = JsonAccess::of(node);
  if (!json.is_number() || !(std::abs(json.get<double>()) <= largest)) node.fail("is not a finite number");
  return json.get<double>();
}

RIDGELINE_INLINE std::uint64_t read_whole(const Node& node, std::int64_t least, std::uint64_t most) {
  const Json& json = JsonAccess::of(node);
  constexpr double exact = 0x1p53;
  const bool is_whole = json.is_number_integer() || (json.is_number_float() && std::abs(json.get<double>()) <= exact &&
                                                     std::floor(json.get<double>()) == json.get<double>());
  if (json.is_number_unsigned()) {
    if (json.get<std::uint64_t>() <= most) return json.get<std::uint64_t>();
  } else if (is_whole) {
    const auto value = json.get<std::int64_t>();
    if (value >= least && std::cmp_less_equal(value, most)) return static_cast<std::uint64_t>(value);
  }
  node.fail("is not a whole number in range");
}

RIDGELINE_INLINE void write_json(Writer out, const char* text) { write_json(out, std::string(text)); }

RIDGELINE_INLINE void write_json(Writer out, const std::string& text) {
  if (!is_utf8(text)) reject("a model file can hold only UTF-8 text");
  JsonAccess::of(out) = text;
}

RIDGELINE_INLINE std::string read_json(const Node& node, As<std::string>) {
  if (node.kind() != Node::Kind::text) node.fail("is not text");
  return JsonAccess::of(node).get<std::string>();
}

RIDGELINE_INLINE bool is_left_out(const Node& node) {
  return node.kind() == Node::Kind::text && node.as<std::string>() == left_out_word;
}

RIDGELINE_INLINE void write_numbers(Writer out, const double* values, Index count) {
  JsonAccess::of(out) = Json::array_t(values, values + count);
}

RIDGELINE_INLINE Vector read_json(const Node& node, As<Vector>) {
  Vector values(node.size());
  for (Index i = 0; i < values.size(); ++i) values[i] = read_real(node.at(i), infinity);
  return values;
}

RIDGELINE_INLINE void write_json(Writer out, const Matrix& A) {
  out.make_empty_list();
  for (Index j = 0; j < A.cols(); ++j) write_numbers(out.append(), A.data() + j * A.rows(), A.rows());
}

RIDGELINE_INLINE Matrix read_json(const Node& node, As<Matrix>) {
  const Index rows = node.size() > 0 ? node.at(0).size() : 0;
  for (Index j = 0; j < node.size(); ++j) {
    if (node.at(j).size() != rows) node.at(j).fail("has ", node.at(j).size(), " entries, but the first has ", rows);
  }
  Matrix A(rows, node.size());
  for (Index j = 0; j < A.cols(); ++j) std::copy_n(node.at(j).as<Vector>().data(), rows, A.data() + j * rows);
  return A;
}

}  // namespace ridgeline::detail
