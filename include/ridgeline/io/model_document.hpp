#pragma once

// What a model file holds around its model.

#include <ridgeline/engine/model_files/json_node.hpp>
#include <ridgeline/features/feature_map.hpp>

namespace ridgeline {

/// What a file says of the data that its model was fitted on.
struct ModelInfo {
  [[no_unique_address]] detail::ByName by_name{};
  /// The names of a matrix's columns, by which a `Table` is then matched. A `ColumnMap` has its own.
  Names features{};
  std::string target{};
  /// That of the LIBSVM file, so that later files are read alike.
  std::optional<int> first_index{};
  /// The columns that gave the offset, as it is and by its logarithm. An `AnyModel` takes them from a `Table`.
  std::string offset{};
  std::string exposure{};
};

namespace detail {

inline constexpr int format_version = 2;

/// Whether release 0.1, which reads version 1, would misread this model or not know it. Others stay at that version.
inline bool needs_version_2(const Json& model) {
  if (!model.is_object()) return false;
  for (const char* list : {"steps", "models", "columns"}) {
    if (model.contains(list) && std::any_of(model[list].begin(), model[list].end(), needs_version_2)) return true;
  }
  const auto is = [&](const char* key, const Json& value) { return model.contains(key) && model[key] == value; };
  for (const char* type : {"classification_path", "hashing", "online_learner", "recursive_least_squares",
                           "sparse_gaussian_process", "gaussian_process_outputs", "gaussian_process_classifier"}) {
    if (is("type", type)) return true;
  }
  return (is("type", "linear_regressor") && is("link", "logistic")) || is("offset", true) || model.contains("order") ||
         model.contains("notation") || model.contains("interactions");
}

inline Json make_document(Json model, const ModelInfo& info) {
  Json document{{"format", "ridgeline"}, {"version", needs_version_2(model) ? 2 : 1}};
  if (!info.features.empty()) document["features"] = write_json(info.features);
  if (!info.target.empty()) document["target"] = write_json(info.target);
  if (info.first_index) document["first_index"] = *info.first_index;
  if (!info.offset.empty()) document["offset"] = write_json(info.offset);
  if (!info.exposure.empty()) document["exposure"] = write_json(info.exposure);
  document["model"] = std::move(model);
  return document;
}

inline ModelInfo read_info(const Node& document) {
  ModelInfo info{.features = document.get("features", Names{}),
                 .target = document.get("target", std::string()),
                 .offset = document.get("offset", std::string()),
                 .exposure = document.get("exposure", std::string())};
  if (document.has("first_index")) info.first_index = document["first_index"].as<int>();
  if (info.first_index.value_or(0) != 0 && info.first_index != 1) document["first_index"].fail("must be 0 or 1");
  return info;
}

/// Reading and copying recurse, so depth is limited first; and keys are searched in order, so their number is too.
inline void check_nesting(std::string_view text, const std::string& source) {
  constexpr std::size_t deepest = 128;
  constexpr int most_keys = 1000;
  std::vector<int> keys{0};
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') in_string = !in_string;
    if (in_string && c == '\\') ++at;
    if (in_string) continue;
    if (c == '[' || c == '{') keys.push_back(0);
    if ((c == ']' || c == '}') && keys.size() > 1) keys.pop_back();
    if (c == ':' && ++keys.back() > most_keys)
      fail_to_parse(source, " has an object of more than ", most_keys, " keys");
    if (keys.size() > deepest + 1) fail_to_parse(source, " is nested more than ", deepest, " deep");
  }
}

inline Json parse_document(std::string bytes, const std::string& source) {
  const char* encoding = guess_encoding(bytes);
  const std::string text =
      decode(std::move(bytes), std::string_view(encoding).starts_with("UTF") ? encoding : "UTF-8", source);
  check_nesting(text, source);
  Json document;
  try {
    document = Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte);
    fail_to_parse(
        source, ", line ", 1 + std::count(before.begin(), before.end(), '\n'), ": ",
        error.byte > text.size() ? "the model file is cut short" : concat("this is not JSON, at byte ", error.byte));
  } catch (const Json::exception&) {
    fail_to_parse(source, " holds a number too large for a double");
  }
  const Node root(document, source);
  if (!root.has("format") || !root["format"].json().is_string() || root["format"].as<std::string>() != "ridgeline") {
    root.fail("is not a Ridgeline model");
  }
  const int version = root["version"].as<int>();
  if (version > format_version)
    root.fail(concat("has format version ", version, ", but this release reads up to ", format_version,
                     ": update Ridgeline"));
  if (version < 1) root["version"].fail("must be at least 1");
  return document;
}

}  // namespace detail
}  // namespace ridgeline
