#pragma once

// What a model file holds around its model.

#include <ridgeline/features/feature_map.hpp>
#include <ridgeline/io/codecs/json.hpp>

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
  /// For a Cox model, whose target is the time: its other columns, and the value that stands for an event, if not 1.
  std::string event{};
  std::string event_value{};
  std::string entry{};
  std::string strata{};
  /// The categories of that last column, for the strata 0, 1, ... An `AnyModel` takes those from a `Table` too.
  Names stratum_names{};
};

namespace detail {

/// A model file in memory. Copies share it.
class Document {
 public:
  /// A file of the present format, whose model is yet to be written.
  explicit Document(const ModelInfo& info);
  /// Parses a file, and checks its format and version. `source` names it in messages.
  Document(std::string bytes, const std::string& source);

  [[nodiscard]] Writer new_model();
  [[nodiscard]] Node model() const;
  [[nodiscard]] ModelInfo info() const;
  /// Refuses a file whose list of features does not suit a model with that many `inputs`.
  void check_inputs(Index inputs) const;

  [[nodiscard]] std::string text() const;

 private:
  [[nodiscard]] Node root() const;

  std::shared_ptr<JsonFile> file_;
};

template <class Model>
Document document_of(const Model& model, const ModelInfo& info) {
  if (!info.features.empty()) input_names(info.features, model.inputs());
  Document document(info);
  write_json(document.new_model(), model);
  return document;
}

template <class Model>
Model model_in(const Document& document, As<Model> /*type*/) {
  auto model = document.model().as<Model>();
  if (!document.info().features.empty()) document.check_inputs(model.inputs());
  return model;
}

}  // namespace detail

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/document.ipp>
#endif
