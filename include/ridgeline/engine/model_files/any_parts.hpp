#pragma once

// What an `AnyModel` is made of.

#include <mutex>
#include <ridgeline/engine/model_files/any_steps.hpp>
#include <ridgeline/engine/model_files/json_tree.hpp>
#include <ridgeline/io/model_document.hpp>

namespace ridgeline::detail {

class RecordPlan;

/// Made for a model's first record. A copy starts empty, since it is about to be changed.
struct PlanCache {
  PlanCache() = default;
  PlanCache(const PlanCache& /*other*/) {}
  PlanCache& operator=(const PlanCache&) = delete;

  std::mutex mutex;
  std::shared_ptr<const RecordPlan> plan;
};

struct AnyParts {
  Document document;  ///< Only its model counts, which is saved again as it came.
  ModelInfo info;
  std::vector<AnyMap> maps{};
  AnyPredictor predictor{};
  Names classes{};
  Vector numeric_classes{};
  bool is_float = false;
  mutable PlanCache records{};

  explicit AnyParts(const Document& file) : document(file), info(file.info()) {
    try {
      read(file.model());
    } catch (const InvalidArgument& error) {
      file.model().fail_as_inconsistent(error);
    }
    file.check_inputs(first_step().inputs);
  }

  [[nodiscard]] AnyStep first_step() const { return maps.empty() ? AnyStep(predictor) : AnyStep(maps[0]); }

  [[nodiscard]] const AnyPredictor& classifier() const {
    if (classes.empty()) reject("this model is no classifier");
    return predictor;
  }

  /// `method(features, options)`, on what the maps make of X. Unless an offset is given, a table supplies it from the
  /// columns that the file names.
  template <class Method>
  [[nodiscard]] auto apply(const Method& method, const AnyInput& X, PredictOptions options) const {
    AnyData made;
    if (const Table* table = std::any_cast<Table>(&X.data)) {
      if (first_step().kind != InputKind::table) made = columns_of(*table);
      if (options.offset.size() == 0) options.offset = table->offsets(info.offset, info.exposure);
    }
    for (const AnyMap& map : maps) made = map.transform(made.has_value() ? made : X.data);
    return method(made.has_value() ? made : X.data, options);
  }

  /// Unless they are given, a table supplies them from the column that the file names.
  [[nodiscard]] Vector strata_of(const AnyInput& X, const Vector& given) const {
    const Table* table = std::any_cast<Table>(&X.data);
    if (given.size() > 0 || table == nullptr || info.strata.empty()) return given;
    const InputColumn column{.name = info.strata,
                             .categories = CategoryMap<std::string>(info.stratum_names, false, Unseen::reject)};
    return MixedMap(ColumnMap({column})).transform(*table).categoricals()[0].codes.cast<double>();
  }

  /// To the precision of the model that was saved.
  template <class Values>
  [[nodiscard]] Values rounded(Values values) const {
    for (Index i = 0; is_float && i < values.size(); ++i) {
      if (!std::isfinite(values(i))) continue;  // the logarithm of a zero probability
      values(i) = static_cast<float>(values(i));
      if (!std::isfinite(values(i))) reject("the result for ", at_row(i % values.rows()), " overflows");
    }
    return values;
  }

 private:
  void read(const Node& model) {
    const bool is_pipeline = model.type() == "pipeline";
    const Index count = is_pipeline ? model["steps"].size() : 1;
    if (count == 0) model["steps"].fail("is empty");
    for (Index k = 0; k < count; ++k) {
      const Node node = is_pipeline ? model["steps"].at(k) : model;
      if (k + 1 == count && node.type() == "pipeline") return read(node);
      const Index given = maps.empty() ? -1 : maps.back().outputs;
      const AnyStep step = k + 1 < count ? AnyStep(maps.emplace_back(read_any_map(node)))
                                         : AnyStep(predictor = read_any_predictor(node));
      if (given >= 0) check_chained(node, step.matrix_inputs(), given);
      if (k + 1 < count) continue;
      is_float = is_float_model(node);
      if (predictor.probabilities) read_classes(node["classes"]);
    }
  }

  void read_classes(const Node& list) {
    const bool is_text = list.at(0).kind() == Node::Kind::text;
    if (!is_text) numeric_classes.resize(list.size());
    for (Index k = 0; k < list.size(); ++k) {
      const Json& label = JsonAccess::of(list.at(k));
      if (!is_text)
        numeric_classes[k] = label.is_boolean() ? static_cast<double>(label.get<bool>()) : list.at(k).as<double>();
      classes.push_back(is_text                   ? list.at(k).as<std::string>()
                        : label.is_number_float() ? concat(numeric_classes[k])
                                                  : label.dump());
      if (k > 0 && predictor.link != Link::ordinal && !(JsonAccess::of(list.at(k - 1)) < label))
        list.fail("must be distinct and sorted");
    }
    if (!are_distinct(classes)) list.fail("must be distinct");
  }

  [[nodiscard]] AnyData columns_of(const Table& table) const {
    if (info.features.empty()) reject("this model has no names of features to find in a table");
    if (first_step().kind == InputKind::text) return table.text(info.features[0]);
    return Matrix(table.matrix(info.features));
  }
};

}  // namespace ridgeline::detail
