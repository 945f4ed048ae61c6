#pragma once

// Fitted models in JSON files; docs/model-files.md gives the format. Nothing here includes a solver.

#include <ridgeline/engine/path_name.hpp>
#include <ridgeline/io/any_model.hpp>
#include <ridgeline/io/c_header.hpp>
#include <ridgeline/io/codecs/learners.hpp>
#include <ridgeline/io/whole_file.hpp>

namespace ridgeline {

/// The text of the file for any fitted model, pipeline, feature map or learner.
template <class Model>
[[nodiscard]] std::string to_json(const Model& model, const ModelInfo& info = {}) {
  return detail::document_of(model, info).text();
}

/// The model in such a text. `source` names it in messages.
template <class Model = AnyModel>
[[nodiscard]] Model parse_model(std::string text, const std::string& source = "the text") {
  return detail::model_in(detail::Document(std::move(text), source), detail::As<Model>());
}

/// A failure leaves any old file whole.
///
///     ridgeline::save("model.json", model, {.features = {"age", "dose"}});
template <class Model>
void save(const std::filesystem::path& path, const Model& model, const ModelInfo& info = {}) {
  write_file(path, to_json(model, info));
}

/// As the type that was saved, it predicts the same bits. `Model` may also be a base of that type, which takes its
/// part.
template <class Model>
[[nodiscard]] Model load(const std::filesystem::path& path) {
  return parse_model<Model>(read_file(path), detail::name_of_path(path));
}

/// Loads a model whose type is not known, as an `AnyModel`.
template <class Any = AnyModel>
[[nodiscard]] Any load_any(const std::filesystem::path& path) {
  return load<Any>(path);
}

}  // namespace ridgeline
