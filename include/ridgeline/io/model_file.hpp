#pragma once

// Fitted models in JSON files; docs/model-files.md gives the format. Nothing here includes a solver.

#include <ridgeline/engine/model_files/learner_codecs.hpp>
#include <ridgeline/io/any_model.hpp>

namespace ridgeline {

/// The text of the file for any fitted model, pipeline, feature map or learner.
template <class Model>
[[nodiscard]] std::string to_json(const Model& model, const ModelInfo& info = {}) {
  using namespace detail;
  if constexpr (std::same_as<Model, AnyModel>) {
    const bool has_info = !info.features.empty() || !info.target.empty() || info.first_index || !info.offset.empty() ||
                          !info.exposure.empty();
    if (!info.features.empty()) input_names(info.features, model.inputs());
    return make_document(Access::state(model).json(), has_info ? info : model.info()).dump() + '\n';
  } else {
    if (!info.features.empty()) input_names(info.features, model.inputs());
    std::string text = make_document(write_json(model), info).dump() + '\n';
    check_nesting(text, "the model");
    return text;
  }
}

/// The model in such a text. `source` names it in messages.
template <class Model = AnyModel>
[[nodiscard]] Model parse_model(std::string text, const std::string& source = "the text") {
  using namespace detail;
  Json document = parse_document(std::move(text), source);
  if constexpr (std::same_as<Model, AnyModel>) {
    return Access::make<Model>(std::move(document), source);
  } else {
    const Node root(document, source);
    auto model = root["model"].as<Model>();
    if (const Names features = read_info(root).features; !features.empty())
      check_chained(root["model"], model.inputs(), std::ssize(features));
    return model;
  }
}

/// A failure leaves any old file whole.
///
///     ridgeline::save("model.json", model, {.features = {"age", "dose"}});
template <class Model>
void save(const std::filesystem::path& path, const Model& model, const ModelInfo& info = {}) {
  detail::write_atomically(path, to_json(model, info));
}

/// As the type that was saved, it predicts the same bits. `Model` may also be a base of that type, which takes its
/// part.
template <class Model>
[[nodiscard]] Model load(const std::filesystem::path& path) {
  return parse_model<Model>(detail::read_all(path), path.string());
}

template <class Any = AnyModel>
[[nodiscard]] Any load_any(const std::filesystem::path& path) {
  return load<Any>(path);
}

}  // namespace ridgeline
