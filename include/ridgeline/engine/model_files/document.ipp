#pragma once

#include <ridgeline/engine/files/encodings.hpp>
#include <ridgeline/engine/model_files/json_tree.hpp>
#include <ridgeline/io/model_document.hpp>

namespace ridgeline::detail {

/// The version that is written. All from 1 up to it are read.
inline constexpr int format_version = 3;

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
      fail_to_parse(at_file(source), " has an object of more than ", most_keys, " keys");
    if (keys.size() > deepest + 1) fail_to_parse(at_file(source), " is nested more than ", deepest, " deep");
  }
}

inline Json parse_json(const std::string& text, const std::string& source) {
  check_nesting(text, source);
  try {
    return Json::parse(text);
  } catch (const Json::parse_error& error) {
    const std::string_view before = std::string_view(text).substr(0, error.byte);
    fail_to_parse(
        at_file(source), ", ", at_line(1 + std::count(before.begin(), before.end(), '\n')), ": ",
        error.byte > text.size() ? "the model file is cut short" : concat("this is not JSON, at byte ", error.byte));
  } catch (const Json::exception&) {
    fail_to_parse(at_file(source), " holds a number too large for a double");
  }
}

/// The keys that name a column or a value, and are left out if they are empty.
inline constexpr std::array<std::pair<const char*, std::string ModelInfo::*>, 7> info_texts{
    {{"target", &ModelInfo::target},
     {"offset", &ModelInfo::offset},
     {"exposure", &ModelInfo::exposure},
     {"event", &ModelInfo::event},
     {"event_value", &ModelInfo::event_value},
     {"entry", &ModelInfo::entry},
     {"strata", &ModelInfo::strata}}};

RIDGELINE_INLINE Document::Document(const ModelInfo& info) : file_(std::make_shared<JsonFile>()) {
  file_->source = "the model";
  const Writer out(&file_->root);
  out("format", "ridgeline")("version", format_version);
  if (!info.features.empty()) out("features", info.features);
  for (const auto& [key, text] : info_texts) {
    if (!(info.*text).empty()) out(key, info.*text);
  }
  if (info.first_index) out("first_index", *info.first_index);
  if (!info.stratum_names.empty()) out("stratum_names", info.stratum_names);
}

RIDGELINE_INLINE Document::Document(std::string bytes, const std::string& source)
    : file_(std::make_shared<JsonFile>()) {
  *file_ = {parse_json(decode(std::move(bytes), Decoder({}, source, false)), source), source};
  const Node top = root();
  if (!top.has("format") || top["format"].kind() != Node::Kind::text || top["format"].as<std::string>() != "ridgeline")
    top.fail("is not a Ridgeline model");
  const int version = top["version"].as<int>();
  if (version > format_version)
    top.fail("has format version ", version, ", but this release reads up to ", format_version, ": update Ridgeline");
  if (version < 1) top["version"].fail("must be at least 1");
}

RIDGELINE_INLINE Node Document::root() const { return {*file_, &file_->root}; }
RIDGELINE_INLINE Writer Document::new_model() { return Writer(&file_->root)["model"]; }
RIDGELINE_INLINE Node Document::model() const { return root()["model"]; }

RIDGELINE_INLINE ModelInfo Document::info() const {
  const Node top = root();
  ModelInfo found{.features = top.get("features", Names{}), .stratum_names = top.get("stratum_names", Names{})};
  for (const auto& [key, text] : info_texts) found.*text = top.get(key, std::string());
  if (top.has("first_index")) found.first_index = top["first_index"].as<int>();
  if (found.first_index.value_or(0) != 0 && found.first_index != 1) top["first_index"].fail("must be 0 or 1");
  return found;
}

RIDGELINE_INLINE void Document::check_inputs(Index inputs) const {
  const Index given = root().has("features") ? root()["features"].size() : 0;
  if (given > 0 && given != inputs) model().fail("takes ", inputs, " columns, but is given ", given);
}

RIDGELINE_INLINE std::string Document::text() const {
  std::string bytes = file_->root.dump() + '\n';
  check_nesting(bytes, file_->source);
  return bytes;
}

}  // namespace ridgeline::detail
