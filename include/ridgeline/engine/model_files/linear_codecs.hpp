#pragma once

// Linear models in a file. What a derived model adds is a further key, so its base reads from the same file.

#include <ridgeline/engine/model_files/origin_codec.hpp>
#include <ridgeline/models/bayesian_classifier.hpp>
#include <ridgeline/models/bayesian_regressor.hpp>
#include <ridgeline/models/cross_validated.hpp>
#include <ridgeline/models/interval_regressor.hpp>
#include <ridgeline/models/model_path.hpp>
#include <ridgeline/models/svm_classifier.hpp>

namespace ridgeline::detail {

inline constexpr NamedValues<Link, 5> link_names{{"none", "logistic", "softmax", "sparsemax", "log"}};
inline constexpr NamedValues<Status, 8> status_names{
    {"converged", "completed", "max_iterations", "stalled", "diverged", "separable", "cancelled", "inseparable"}};

inline bool is_float(const Node& model) { return NamedValues<bool, 2>{{"double", "float"}}.get(model, "scalar"); }

/// The keys that every model has, and then its `own`.
template <class Scalar>
Json model_json(const char* type, const Json& own) {
  Json json{{"type", type}, {"scalar", std::same_as<Scalar, float> ? "float" : "double"}};
  json.update(own);
  return json;
}

template <class Scalar>
void check_model_head(const Node& node, const char* type) {
  node.expect_type(type);
  if (!is_float(node) && std::same_as<Scalar, float>) node.fail("is in double, and would lose digits as a float model");
}

/// A number that is not finite is written as null, and reads back as NaN.
template <>
struct Codec<Report> {
  static Json write(const Report& report) {
    Json json{{"status", status_names.write(report.status)},   {"iterations", report.iterations},
              {"objective", finite_or_null(report.objective)}, {"optimality", finite_or_null(report.optimality)},
              {"solver", write_json(report.solver)},           {"jitter", report.jitter}};
    if (report.rank) json["rank"] = *report.rank;
    if (report.mistakes) json["mistakes"] = *report.mistakes;
    return json;
  }

  static Report read(const Node& node) {
    Report report{.status = status_names.read(node["status"]), .iterations = node.get("iterations", 0)};
    report.objective = node.get("objective", report.objective);
    report.optimality = node.get("optimality", report.optimality);
    report.solver = node.get("solver", std::string());
    report.jitter = node.get("jitter", 0.0);
    if (node.has("rank")) report.rank = node["rank"].as<Index>();
    if (node.has("mistakes")) report.mistakes = node["mistakes"].as<Index>();
    return report;
  }
};

inline Matrix read_coef(const Node& node) {
  auto coef = node["coef"].as<Matrix>();
  if (coef.size() == 0) node["coef"].fail("is empty");
  check_intercepts(node["intercept"].size(), coef.cols());
  return coef;
}

template <class Scalar, int Outputs>
struct Codec<LinearRegressor<Scalar, Outputs>> {
  using Model = LinearRegressor<Scalar, Outputs>;

  static Json write(const Model& model) {
    check_fitted(model.coef().size());
    const Start parameters(model);
    Json json = model_json<Scalar>("linear_regressor", {{"coef", write_json(parameters.coef())},
                                                        {"intercept", write_json(parameters.intercept())},
                                                        {"link", link_names.write(model.link())},
                                                        {"report", write_json(model.report())}});
    write_origin(Access::origin(model), json);
    return json;
  }

  static Model read(const Node& node) {
    check_model_head<Scalar>(node, "linear_regressor");
    const Matrix coef = read_coef(node);
    if (Outputs == 1 && coef.cols() != 1) node.fail(concat("has ", coef.cols(), " outputs, but one was asked for"));
    const auto intercept = one_or_each<Outputs>(converted<Eigen::VectorX<Scalar>>(node["intercept"].as<Vector>()));
    const Link link = link_names.get(node, "link");
    return Access::with_origin(
        Model(converted<typename Model::Coef>(coef), intercept, link, node.get("report", Report{})),
        read_origin(node, coef, link));
  }
};

/// With the given `classes`, whatever the file's are.
template <class Scalar, class Label>
LinearClassifier<Scalar, Label> read_classifier(const Node& node, std::vector<Label> classes) {
  check_model_head<Scalar>(node, "linear_classifier");
  const Matrix coef = read_coef(node);
  const Link link = link_names.get(node, "link");
  LinearClassifier<Scalar, Label> model(std::move(classes), converted<Eigen::MatrixX<Scalar>>(coef),
                                        converted<Eigen::VectorX<Scalar>>(node["intercept"].as<Vector>()), link,
                                        node.get("report", Report{}));
  model = Access::with_origin(std::move(model), Origin{read_origin(node, coef, link).input});
  return node.has("threshold") ? model.with_threshold(node["threshold"].as<double>()) : model;
}

template <class Scalar, class Label>
struct Codec<LinearClassifier<Scalar, Label>> {
  static Json write(const LinearClassifier<Scalar, Label>& model) {
    check_fitted(model.coef().size());
    const Start parameters(model);
    Json json = model_json<Scalar>("linear_classifier", {{"classes", write_json(model.classes())},
                                                         {"coef", write_json(parameters.coef())},
                                                         {"intercept", write_json(parameters.intercept())},
                                                         {"link", link_names.write(model.link())},
                                                         {"report", write_json(model.report())}});
    if (model.link() == Link::logistic) json["threshold"] = model.threshold();
    write_origin(Access::origin(model), json);
    return json;
  }

  static LinearClassifier<Scalar, Label> read(const Node& node) {
    return read_classifier<Scalar>(node, node["classes"].as<std::vector<Label>>());
  }
};

template <>
struct Codec<LinearPosterior> {
  static Json write(const LinearPosterior& posterior) {
    return {{"mean", write_json(posterior.mean())}, {"root", write_json(posterior.root())}};
  }
  static LinearPosterior read(const Node& node) { return {node["mean"].as<Vector>(), node["root"].as<Matrix>()}; }
};

/// The one under `key`, which must be centred on the model's own parameters.
inline LinearPosterior read_posterior(const Node& model, const char* key) {
  auto posterior = model[key].as<LinearPosterior>();
  const Matrix coef = read_coef(model);
  bool agrees = coef.cols() == 1 && posterior.mean().size() == coef.size() + 1;
  for (Index j = 0; agrees && j <= coef.size(); ++j) {
    const double own = j < coef.size() ? coef(j) : model["intercept"].at(0).as<double>();
    agrees = std::abs(posterior.mean()[j] - own) <= 1e-6 * std::abs(own) + std::numeric_limits<float>::min();
  }
  if (!agrees) model[key].fail("has a mean that differs from coef and intercept");
  return posterior;
}

template <class Base>
Json write_with(const Base& base, const Json& more) {
  Json json = write_json(base);
  json.update(more);
  return json;
}

template <class Scalar, class Label>
struct Codec<SVMClassifier<Scalar, Label>> {
  using Base = LinearClassifier<Scalar, Label>;

  static Json write(const SVMClassifier<Scalar, Label>& model) {
    Json support = Json::array();
    for (Index k = 0; k < model.coef().cols(); ++k) support.push_back(model.support(k));
    return write_with<Base>(model, {{"support", support}});
  }

  static SVMClassifier<Scalar, Label> read(const Node& node) {
    return {node.as<Base>(), node["support"].as<std::vector<Indices>>()};
  }
};

template <class Scalar, class Label>
struct Codec<BayesianClassifier<Scalar, Label>> {
  using Base = LinearClassifier<Scalar, Label>;

  static Json write(const BayesianClassifier<Scalar, Label>& model) {
    return write_with<Base>(model, {{"posterior", write_json(model.posterior())}});
  }
  static BayesianClassifier<Scalar, Label> read(const Node& node) {
    return {node.as<Base>(), read_posterior(node, "posterior")};
  }
};

template <class Scalar>
struct Codec<BayesianRegressor<Scalar>> {
  static Json write(const BayesianRegressor<Scalar>& model) {
    return write_with<LinearRegressor<Scalar>>(
        model, {{"posterior", write_json(model.posterior())}, {"lambda", model.lambda()}, {"noise", model.noise()}});
  }

  static BayesianRegressor<Scalar> read(const Node& node) {
    const auto linear = node.as<LinearRegressor<Scalar>>();
    if (linear.link() != Link::none) node.fail("has both a posterior and a link");
    BayesianRegressor<Scalar> model(read_posterior(node, "posterior"), node["lambda"].as<double>(),
                                    node["noise"].as<double>(), linear.report());
    return Access::with_origin(std::move(model), squared_origin(Access::origin(linear).input));
  }
};

template <std::same_as<IntervalRegressor> Model>
struct Codec<Model> {
  static Json write(const Model& model) {
    Json more = model.estimates().mean().size() > 0 ? Json{{"estimates", write_json(model.estimates())}}
                                                    : Json{{"absorbed", true}};
    more.update({{"noise", model.noise()}, {"freedom", model.residual_freedom()}});
    return write_with<LinearRegressor<double>>(model, more);
  }

  static Model read(const Node& node) {
    return {node.as<LinearRegressor<double>>(),
            node.get("absorbed", false) ? LinearPosterior() : read_posterior(node, "estimates"),
            node["noise"].as<double>(), node["freedom"].as<double>()};
  }
};

template <class Model>
struct Codec<CrossValidated<Model>> {
  static Json write(const CrossValidated<Model>& model) {
    const ErrorCurve& curve = model.curve();
    return write_with<Model>(
        model, {{"lambda", model.lambda()},
                {"curve",
                 {{"lambdas", curve.lambdas}, {"errors", curve.errors}, {"standard_errors", curve.standard_errors}}}});
  }

  static CrossValidated<Model> read(const Node& node) {
    const auto list = [&](const char* key) { return node["curve"][key].as<std::vector<double>>(); };
    return {node.as<Model>(), node["lambda"].as<double>(), {list("lambdas"), list("errors"), list("standard_errors")}};
  }
};

template <class Model>
struct Codec<ModelPath<Model>> {
  static constexpr const char* type =
      requires(const Model& model) { model.classes(); } ? "classification_path" : "regression_path";

  static Json write(const ModelPath<Model>& path) {
    Json models = Json::array();
    for (Index i = 0; i < path.size(); ++i) models.push_back(write_json(path.model(i)));
    return {{"type", type}, {"lambdas", path.lambdas()}, {"models", models}};
  }

  static ModelPath<Model> read(const Node& node) {
    const auto models = node["models"].as<std::vector<Model>>();
    if (std::ssize(models) != node["lambdas"].size()) node.fail("needs a model for each lambda");
    const auto lambdas = node["lambdas"].as<std::vector<double>>();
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
};

}  // namespace ridgeline::detail
