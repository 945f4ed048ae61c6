#pragma once

// Additive and mixed models in a file.

#include <ridgeline/inference/additive_model.hpp>
#include <ridgeline/io/codecs/json.hpp>
#include <ridgeline/io/codecs/linear_models.hpp>

namespace ridgeline::detail {

void write_additive(Writer out, const AdditiveModel& model);
AdditiveResult read_additive(const Node& node, bool classifies);

inline void write_json(Writer out, const AdditiveRegressor& model) {
  write_additive(out("type", "additive_regressor"), model);
}

inline AdditiveRegressor read_json(const Node& node, As<AdditiveRegressor> /*type*/) {
  return Access::make<AdditiveRegressor>(read_additive(node, false));
}

template <class Label>
void write_json(Writer out, const AdditiveClassifier<Label>& model) {
  write_additive(out("type", "additive_classifier")("classes", model.classes()), model);
}

template <class Label>
AdditiveClassifier<Label> read_json(const Node& node, As<AdditiveClassifier<Label>> /*type*/) {
  AdditiveResult result = read_additive(node, true);
  return Access::make<AdditiveClassifier<Label>>(std::move(result), node["classes"].as<std::vector<Label>>());
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/additive.ipp>
#endif
