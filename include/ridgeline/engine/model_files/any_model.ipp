#pragma once

#include <ridgeline/engine/inference/influence.hpp>
#include <ridgeline/engine/model_files/any_parts.hpp>
#include <ridgeline/engine/scoring/record_plan.hpp>
#include <ridgeline/io/any_model.hpp>

namespace ridgeline {

RIDGELINE_INLINE AnyModel::AnyModel(const detail::Document& document)
    : parts_(std::make_shared<const detail::AnyParts>(document)) {}

RIDGELINE_INLINE const detail::AnyParts& AnyModel::state() const {
  detail::check_fitted(parts_ ? 1 : 0);
  return *parts_;
}

RIDGELINE_INLINE detail::Document detail::document_of(const AnyModel& model, const ModelInfo& info) {
  const bool has_info = !info.features.empty() || !info.target.empty() || info.first_index || !info.offset.empty() ||
                        !info.exposure.empty() || !info.event.empty() || !info.strata.empty();
  Document document((has_info ? model.with_info(info) : model).info());
  JsonAccess::of(document.new_model()) = JsonAccess::of(Access::state(model).document.model());
  return document;
}

RIDGELINE_INLINE AnyModel AnyModel::after_document(const detail::Document& map) const {
  using namespace detail;
  const AnyMap first = read_any_map(map.model());
  if (const Index taken = state().first_step().matrix_inputs(); taken != first.outputs)
    reject("a step takes ", taken, " columns, but is given ", first.outputs);
  const auto longer = std::make_shared<AnyParts>(state());
  longer->maps.insert(longer->maps.begin(), first);
  longer->info = map.info();
  longer->document = Document(longer->info);
  Json& steps = JsonAccess::of(longer->document.new_model()("type", "pipeline")["steps"]);
  const Json& rest = JsonAccess::of(state().document.model());
  steps.push_back(JsonAccess::of(map.model()));
  if (rest.at("type") == "pipeline")
    steps.insert(steps.end(), rest.at("steps").begin(), rest.at("steps").end());
  else
    steps.push_back(rest);
  return AnyModel(std::shared_ptr<const AnyParts>(longer));
}

RIDGELINE_INLINE ModelInfo AnyModel::info() const { return state().info; }

RIDGELINE_INLINE AnyModel AnyModel::with_info(const ModelInfo& info) const {
  if (!info.features.empty()) detail::input_names(info.features, inputs());
  const auto same = std::make_shared<detail::AnyParts>(state());
  same->info = info;
  return AnyModel(std::shared_ptr<const detail::AnyParts>(same));
}

namespace detail {

inline Node first_step_of(Node model) {
  while (model.type() == "pipeline") model = model["steps"].at(0);
  return model;
}

}  // namespace detail

RIDGELINE_INLINE std::vector<InputColumn> AnyModel::columns() const {
  if (state().first_step().kind != detail::InputKind::table) return {};
  return detail::first_step_of(state().document.model())["columns"].as<std::vector<InputColumn>>();
}

RIDGELINE_INLINE CellFormat AnyModel::cell_format() const {
  if (state().first_step().kind != detail::InputKind::table) return {};
  return detail::read_cell_format(detail::first_step_of(state().document.model()));
}

RIDGELINE_INLINE AnyModel AnyModel::with_columns(const std::vector<InputColumn>& columns) const {
  using namespace detail;
  const Index count = state().first_step().kind == InputKind::table ? inputs() : 0;
  if (std::ssize(columns) != count) reject("the model encodes ", count, " columns, but is given ", columns.size());
  if (count == 0) return *this;
  Document changed = document_of(*this, {});
  Json* first = &JsonAccess::of(changed.new_model());
  while (first->at("type") == "pipeline") first = &first->at("steps").at(0);
  const Writer encoder(first);
  encoder("columns", columns);
  return AnyModel(changed);
}

RIDGELINE_INLINE bool AnyModel::takes_text() const { return state().first_step().kind == detail::InputKind::text; }
RIDGELINE_INLINE Report AnyModel::report() const { return state().predictor.report(); }
RIDGELINE_INLINE Eigen::Index AnyModel::inputs() const { return state().first_step().inputs; }

RIDGELINE_INLINE Names AnyModel::names() const {
  Names found = state().info.features;
  for (const detail::AnyMap& map : state().maps) found = map.names(found);
  return detail::input_names(std::move(found), state().predictor.inputs);
}

RIDGELINE_INLINE bool AnyModel::is_classifier() const { return !state().classes.empty(); }
RIDGELINE_INLINE Names AnyModel::class_names() const { return state().classes; }
RIDGELINE_INLINE bool AnyModel::has_numeric_labels() const { return state().numeric_classes.size() > 0; }
RIDGELINE_INLINE Link AnyModel::link() const { return state().predictor.link; }
RIDGELINE_INLINE const detail::Origin& AnyModel::origin() const { return state().predictor.origin; }
RIDGELINE_INLINE std::string AnyModel::loss_name() const { return origin().loss ? origin().loss->name : ""; }
RIDGELINE_INLINE bool AnyModel::has_intervals() const { return static_cast<bool>(state().predictor.marginal); }

RIDGELINE_INLINE Eigen::VectorXd AnyModel::predict(Input X, const PredictOptions& options) const {
  if (state().predictor.outputs != 1)
    detail::reject("this model has ", state().predictor.outputs, " outputs: use predict_outputs");
  return predict_outputs(X, options).col(0);
}

RIDGELINE_INLINE Record AnyModel::record() const {
  detail::check_fitted(parts_ ? 1 : 0);
  return detail::Access::make<Record>(detail::plan_of_records(parts_));
}

RIDGELINE_INLINE const detail::RecordState& AnyModel::state_of(const Record& record) const {
  const detail::RecordState& own = detail::Access::state(record);
  if (!own.plan || &own.plan->formula.parts != parts_.get()) detail::reject("the record is another model's");
  return own;
}

RIDGELINE_INLINE double AnyModel::predict_one(const Record& record) const {
  const detail::RecordState& own = state_of(record);
  if (parts_->classes.empty()) return own.plan->mean(own);
  if (!has_numeric_labels()) detail::reject("this model's labels are text: use predict_label_one or predict_proba_one");
  return parts_->numeric_classes[own.plan->winner(own)];
}

RIDGELINE_INLINE RecordProbabilities AnyModel::predict_proba_one(const Record& record) const {
  const detail::RecordState& own = state_of(record);
  return RecordProbabilities(own.plan->probabilities(own));
}

RIDGELINE_INLINE const std::string& AnyModel::predict_label_one(const Record& record) const {
  const detail::RecordState& own = state_of(record);
  return parts_->classes[own.plan->winner(own)];
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::predict_outputs(Input X, const PredictOptions& options) const {
  if (is_classifier() && !has_numeric_labels()) detail::reject("this model's labels are text: use predict_labels");
  detail::Matrix values = state().apply(state().predictor.predict, X, options);
  if (!is_classifier()) return state().rounded(std::move(values));
  for (Eigen::Index i = 0; i < values.size(); ++i)
    values(i) = state().numeric_classes[static_cast<Eigen::Index>(values(i))];
  return values;
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::linear_predictor(Input X, const PredictOptions& options) const {
  return state().rounded(state().apply(state().predictor.scores, X, options));
}

RIDGELINE_INLINE Names AnyModel::predict_labels(Input X, const PredictOptions& options) const {
  const detail::Matrix positions = state().apply(state().classifier().predict, X, options);
  Names labels(positions.size());
  for (Eigen::Index i = 0; i < positions.size(); ++i)
    labels[i] = state().classes[static_cast<std::size_t>(positions(i))];
  return labels;
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::decision_function(Input X, const PredictOptions& options) const {
  return state().rounded(state().apply(state().classifier().scores, X, options));
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::predict_proba(Input X, const PredictOptions& options) const {
  return state().rounded(state().apply(state().classifier().probabilities, X, options));
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::predict_log_proba(Input X, const PredictOptions& options) const {
  return state().rounded(state().apply(state().classifier().log_probabilities, X, options));
}

RIDGELINE_INLINE Marginal<double> AnyModel::predict_marginal(Input X, Noise added,
                                                             const PredictOptions& options) const {
  if (!has_intervals())
    detail::reject("this model has no variances or intervals, as after a fit with a penalty or with absorbed effects");
  const auto method = [&](const detail::AnyData& features, const PredictOptions& with_offset) {
    return state().predictor.marginal(features, added, with_offset);
  };
  Marginal<double> marginal = state().apply(method, X, options);
  return {state().rounded(std::move(marginal.mean)), state().rounded(std::move(marginal.variance))};
}

RIDGELINE_INLINE Interval AnyModel::predict_interval(Input X, double level, FromData<Noise> added,
                                                     const PredictOptions& options) const {
  const detail::AnyPredictor& predictor = state().predictor;
  if (!added.is_given && !detail::has_noise(predictor.origin, predictor.link)) added = Noise::excluded;
  return detail::through_link(detail::central_interval(predict_marginal(X, added, options), level, predictor.freedom),
                              predictor.link);
}

RIDGELINE_INLINE Eigen::MatrixXd AnyModel::survival(Input X, const Numbers& times,
                                                    const SurvivalOptions& options) const {
  return detail::survival_at(origin(), linear_predictor(X, {.offset = options.offset}).col(0), times,
                             state().strata_of(X, options.strata));
}

RIDGELINE_INLINE Eigen::VectorXd AnyModel::median_time(Input X, const SurvivalOptions& options) const {
  return detail::median_times(origin(), linear_predictor(X, {.offset = options.offset}).col(0),
                              state().strata_of(X, options.strata));
}

RIDGELINE_INLINE Influence AnyModel::influence(Input X, const Eigen::VectorXd& y, const UpdateOptions& options) const {
  using namespace detail;
  const AnyPredictor& predictor = state().predictor;
  if (predictor.outputs != 1 || (is_classifier() && !gives_share(link())) || has_survival())
    reject("residuals need a regressor with one output, or a logistic or probit model of two classes");
  const PredictOptions how{.offset = options.offset};
  Vector scores = linear_predictor(X, how);
  check_rows("y", y.size(), scores.size());
  check_finite("y", y);
  if (y.size() == 0) return {};
  const FittedRows rows(origin().loss, is_classifier(), link(), std::move(scores), y,
                        checked_weights(options.weights, y.size()));
  if (rows.loss) rows.loss->check(y);
  if (!(predictor.parameters > 0)) return rows.influence({}, 1, 0);
  const Eigen::ArrayXd information = rows.weights.array() * rows.standardized()[1].square() / predictor.dispersion;
  return rows.influence(information * predict_marginal(X, Noise::excluded, how).variance.array(), predictor.dispersion,
                        predictor.parameters);
}

}  // namespace ridgeline
