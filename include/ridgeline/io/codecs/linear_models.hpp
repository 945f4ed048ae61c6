#pragma once

// Linear models in a file. What a derived model adds is a further key, so its base reads from the same file.

#include <ridgeline/io/codecs/json.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>
#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/models/cox_model.hpp>
#include <ridgeline/models/cross_validated.hpp>
#include <ridgeline/models/interval_classifier.hpp>
#include <ridgeline/models/model_path.hpp>
#include <ridgeline/models/svm_classifier.hpp>

namespace ridgeline::detail {

/// Writes the keys that every model begins with.
void write_model_head(Writer out, const char* type, bool is_float);
/// Checks them against the model that was asked for.
void check_model_head(const Node& node, const char* type, bool is_float);
bool is_float_model(const Node& node);
void check_single_output(const Node& node, Index outputs);

/// A number that is not finite is written as null, and reads back as NaN.
void write_json(Writer out, const Report& report);
Report read_json(const Node& node, As<Report>);

/// What regressors and classifiers have alike, in double.
struct LinearParts {
  Matrix coef;
  Vector intercept;
  Link link;
  Report report;
  Origin origin;
};

void write_linear(Writer out, const Start& parameters, Link link, const Report& report, const Origin& origin);
LinearParts read_linear(const Node& node);

/// The keys for what a loss has fitted of its own, if anything.
void write_own(Writer out, const Origin& origin, Link link);
std::shared_ptr<const OwnParameters> read_own(const Node& model, Link link);

template <class Scalar, int Outputs>
void write_json(Writer out, const LinearRegressor<Scalar, Outputs>& model) {
  write_model_head(out, "linear_regressor", std::same_as<Scalar, float>);
  write_linear(out, model, model.link(), model.report(), Access::origin(model));
}

template <class Scalar, int Outputs>
auto read_json(const Node& node, As<LinearRegressor<Scalar, Outputs>> /*type*/) {
  using Model = LinearRegressor<Scalar, Outputs>;
  check_model_head(node, "linear_regressor", std::same_as<Scalar, float>);
  const LinearParts parts = read_linear(node);
  if (Outputs == 1) check_single_output(node, parts.coef.cols());
  const auto intercept = one_or_each<Outputs>(converted<Eigen::VectorX<Scalar>>(parts.intercept));
  return Access::with_origin(Model(converted<typename Model::Coef>(parts.coef), intercept, parts.link, parts.report),
                             parts.origin);
}

template <class Scalar, class Label>
void write_json(Writer out, const LinearClassifier<Scalar, Label>& model) {
  write_model_head(out, "linear_classifier", std::same_as<Scalar, float>);
  out("classes", model.classes());
  write_linear(out, model, model.link(), model.report(), Access::origin(model));
  if (gives_share(model.link())) out("threshold", model.threshold());
}

/// With the given `classes`, whatever the file's are.
template <class Scalar, class Label>
LinearClassifier<Scalar, Label> read_classifier(const Node& node, std::vector<Label> classes) {
  const LinearParts parts = read_linear(node);
  LinearClassifier<Scalar, Label> model(std::move(classes), converted<Eigen::MatrixX<Scalar>>(parts.coef),
                                        converted<Eigen::VectorX<Scalar>>(parts.intercept), parts.link, parts.report);
  model = Access::with_origin(std::move(model), Origin{parts.origin.input, nullptr, parts.origin.own});
  return node.has("threshold") ? model.with_threshold(node["threshold"].as<double>()) : model;
}

template <class Scalar, class Label>
auto read_json(const Node& node, As<LinearClassifier<Scalar, Label>> /*type*/) {
  check_model_head(node, "linear_classifier", std::same_as<Scalar, float>);
  return read_classifier<Scalar>(node, node["classes"].as<std::vector<Label>>());
}

template <class Scalar, class Label>
void write_json(Writer out, const SVMClassifier<Scalar, Label>& model) {
  write_json(out, static_cast<const LinearClassifier<Scalar, Label>&>(model));
  for (Index k = 0; k < model.coef().cols(); ++k) write_json(out["support"].append(), model.support(k));
}

template <class Scalar, class Label>
SVMClassifier<Scalar, Label> read_json(const Node& node, As<SVMClassifier<Scalar, Label>> /*type*/) {
  return {node.as<LinearClassifier<Scalar, Label>>(), node["support"].as<std::vector<Indices>>()};
}

void write_json(Writer out, const LinearPosterior& posterior);
LinearPosterior read_json(const Node& node, As<LinearPosterior>);
/// The one under `key`, which must be centred on the model's own parameters.
LinearPosterior read_posterior(const Node& model, const char* key);

template <class Scalar, class Label>
void write_json(Writer out, const BayesianClassifier<Scalar, Label>& model) {
  write_json(out, static_cast<const LinearClassifier<Scalar, Label>&>(model));
  out("posterior", model.posterior());
}

template <class Scalar, class Label>
BayesianClassifier<Scalar, Label> read_json(const Node& node, As<BayesianClassifier<Scalar, Label>> /*type*/) {
  return {node.as<LinearClassifier<Scalar, Label>>(), read_posterior(node, "posterior")};
}

template <class Scalar>
void write_json(Writer out, const BayesianRegressor<Scalar>& model) {
  write_json(out, static_cast<const LinearRegressor<Scalar>&>(model));
  out("posterior", model.posterior())("lambda", model.lambda())("noise", model.noise());
}

template <class Scalar>
auto read_json(const Node& node, As<BayesianRegressor<Scalar>> /*type*/) {
  const auto linear = node.as<LinearRegressor<Scalar>>();
  if (linear.link() != Link::none) node.fail("has both a posterior and a link");
  BayesianRegressor<Scalar> model(read_posterior(node, "posterior"), node["lambda"].as<double>(),
                                  node["noise"].as<double>(), linear.report());
  return Access::with_origin(std::move(model), squared_origin(Access::origin(linear).input));
}

/// The keys that a model adds for its sampling error. A file without them gives a model without intervals.
void write_intervals(Writer out, const IntervalRegressor& model);
IntervalRegressor read_intervals(const Node& node);

void write_json(Writer out, const IntervalRegressor& model);

inline IntervalRegressor read_json(const Node& node, As<IntervalRegressor> /*type*/) {
  check_model_head(node, "linear_regressor", false);
  return read_intervals(node);
}

template <class Scalar, class Label>
void write_json(Writer out, const IntervalClassifier<Scalar, Label>& model) {
  write_json(out, static_cast<const LinearClassifier<Scalar, Label>&>(model));
  write_intervals(out, Access::state(model));
}

template <class Scalar, class Label>
IntervalClassifier<Scalar, Label> read_json(const Node& node, As<IntervalClassifier<Scalar, Label>> /*type*/) {
  return {node.as<LinearClassifier<Scalar, Label>>(), read_intervals(node)};
}

template <class Model>
void write_json(Writer out, const SurvivalModel<Model>& model) {
  write_json(out, static_cast<const Model&>(model));
}

template <class Model>
SurvivalModel<Model> read_json(const Node& node, As<SurvivalModel<Model>> /*type*/) {
  return Access::make<SurvivalModel<Model>>(node.as<Model>());
}

void write_json(Writer out, const ErrorCurve& curve);
ErrorCurve read_json(const Node& node, As<ErrorCurve>);

template <class Model>
void write_json(Writer out, const CrossValidated<Model>& model) {
  write_json(out, static_cast<const Model&>(model));
  out("lambda", model.lambda())("curve", model.curve());
}

template <class Model>
CrossValidated<Model> read_json(const Node& node, As<CrossValidated<Model>> /*type*/) {
  return {node.as<Model>(), node["lambda"].as<double>(), node["curve"].as<ErrorCurve>()};
}

template <class Model>
inline constexpr const char* path_type =
    requires(const Model& model) { model.classes(); } ? "classification_path" : "regression_path";

template <class Model>
void write_json(Writer out, const ModelPath<Model>& path) {
  out("type", path_type<Model>)("lambdas", path.lambdas())["models"].make_empty_list();
  for (Index i = 0; i < path.size(); ++i) write_json(out["models"].append(), path.model(i));
}

template <class Model>
auto read_json(const Node& node, As<ModelPath<Model>> /*type*/) {
  node.expect_type(path_type<Model>);
  const auto models = node["models"].as<std::vector<Model>>();
  const auto lambdas = node["lambdas"].as<std::vector<double>>();
  if (models.size() != lambdas.size()) node.fail("needs a model for each lambda");
  return Access::make<ModelPath<Model>>([&](auto add) {
    for (std::size_t i = 0; i < models.size(); ++i) {
      check_features(models[i].inputs(), models[0].inputs());
      bool is_alike = models[i].coef().cols() == models[0].coef().cols() && models[i].link() == models[0].link() &&
                      models[i].needs_offset() == models[0].needs_offset();
      if constexpr (requires { models[0].classes(); })
        is_alike = is_alike && models[i].classes() == models[0].classes();
      if (!is_alike) node["models"].fail("differ in more than their coefficients");
      add(lambdas[i], models[i]);
    }
  });
}

}  // namespace ridgeline::detail

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/model_files/linear_models.ipp>
#endif
