#pragma once

#include <ridgeline/core/survival.hpp>
#include <ridgeline/models/origin.hpp>
#include <ridgeline/selection/metrics.hpp>
#include <ridgeline/views/erased_response.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// What `score` and `cross_validate` measure.
///
/// Four are for the model's own loss. `mean_loss` is its mean, `mean_deviance` is twice that, and
/// `deviance_explained` is the share of it that the model removes from the best intercept's. `pinball_loss` is for a
/// model of a quantile. `concordance` is Harrell's index, for a model of hazards.
enum class Metric {
  r_squared,
  mean_squared_error,
  mean_absolute_error,
  accuracy,
  log_loss,
  precision,
  recall,
  f1,
  roc_auc,
  mean_deviance,
  deviance_explained,
  pinball_loss,
  mean_loss,
  concordance
};

/// The name of a metric.
constexpr std::string_view to_string(Metric metric) {
  constexpr std::array names{"r_squared",
                             "mean_squared_error",
                             "mean_absolute_error",
                             "accuracy",
                             "log_loss",
                             "precision",
                             "recall",
                             "f1",
                             "roc_auc",
                             "mean_deviance",
                             "deviance_explained",
                             "pinball_loss",
                             "mean_loss",
                             "concordance"};
  return names.at(static_cast<std::size_t>(metric));
}

/// The label of the class that precision, recall and F1 are about: a text, a number or a bool.
class PositiveClass {
 public:
  PositiveClass() = default;
  PositiveClass(const char* label) : PositiveClass(std::string(label)) {}
  PositiveClass(const std::string& label) : text_(detail::describe_label(label, 0)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  PositiveClass(Number label) : text_(detail::describe_label(label, 0)) {}

  /// As a message shows it; empty if it is left out.
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  std::string text_;
};

namespace detail {

/// All that a metric depends on, beside the predictions and the truth.
struct Scoring {
  Metric metric;
  const Vector& weights;
  const PredictOptions& options;
  const PositiveClass& positive;
  const ModelLoss* loss;  ///< null if it is not known
};

/// A regressor that is not linear has the squared loss.
template <class Model>
std::shared_ptr<const ModelLoss> loss_of([[maybe_unused]] const Model& model) {
  if constexpr (requires { Access::origin(model); }) {
    return Access::origin(model).loss;
  } else if constexpr (requires { model.classes(); }) {
    return nullptr;
  } else {
    return model_loss(SquaredLoss{});
  }
}

template <class Model>
concept Classifier = requires(const Model& model) { model.classes(); };

constexpr bool is_error(Metric metric) {
  return metric == Metric::mean_squared_error || metric == Metric::mean_absolute_error || metric == Metric::log_loss ||
         metric == Metric::mean_deviance || metric == Metric::pinball_loss || metric == Metric::mean_loss;
}

constexpr bool is_by_loss(Metric metric) { return metric > Metric::roc_auc && metric != Metric::concordance; }

void check_metric_suits(Metric metric, bool classifies, bool is_of_hazards = false);

/// What a classifier says of some rows. A metric asks for only one of these.
struct ClassPredictions {
  Link link;
  FunctionRef<Matrix()> log_probabilities;
  FunctionRef<Matrix()> scores;
  FunctionRef<Vector()> codes;  ///< the positions of the predicted classes
};

Score score_classes(const ErasedResponse& y, const ClassPredictions& predictions, const Scoring& how);

/// One of the metrics for a regressor's own `loss`, from its scores.
Score score_by_loss(const ModelLoss* loss, const Matrix& Y, const Matrix& scores, Metric metric, const Vector& weights,
                    const Vector& offset);

/// One of the metrics for a model of hazards. If it is given the `rows` of a split, the loss of its test rows is that
/// of all its rows less that of the training ones (Verweij and van Houwelingen, 1993).
Score score_survival(const Survival& y, const Vector& scores, const Scoring& how, const Split* rows = nullptr);

/// One of a regressor's other metrics.
Score score_residuals(const Residuals& residuals, Metric metric);

template <class Model, class Data, class Label>
Score score_classifier(const Model& model, const Data& X, const std::vector<Label>& y, const Scoring& how) {
  const auto& classes = model.classes();
  const auto ask = [&](const auto& call) { return pass_offset<Model>(how.options, call); };
  const auto logs = [&] {
    return converted<Matrix>(ask([&](const auto&... offset) { return model.predict_log_proba(X, offset...); }));
  };
  const auto scores = [&] {
    return converted<Matrix>(ask([&](const auto&... offset) { return model.decision_function(X, offset...); }));
  };
  const auto codes = [&] {
    return class_codes(label_list(ask([&](const auto&... offset) { return model.predict(X, offset...); })), classes);
  };
  return score_classes(erased_response(class_codes(y, classes), classes), {model.link(), logs, scores, codes}, how);
}

template <class Model, class Data, class Y>
Score score_regressor(const Model& model, const Data& X, const Y& y, const Scoring& how) {
  if constexpr (TakesOffset<Model>) {
    if (is_by_loss(how.metric)) {
      return score_by_loss(how.loss, checked_targets(y, count_rows(y)),
                           converted<Matrix>(model.linear_predictor(X, how.options)), how.metric, how.weights,
                           how.options.offset);
    }
  }
  const auto predicted =
      pass_offset<Model>(how.options, [&](const auto&... offset) { return model.predict(X, offset...); });
  if (!is_by_loss(how.metric)) return score_residuals({y, predicted, how.weights}, how.metric);
  return score_by_loss(how.loss, checked_targets(y, count_rows(y)),
                       checked_targets(predicted, count_rows(predicted), "predicted"), how.metric, how.weights, {});
}

template <class Model, class Data, class Y>
Score score_model(const Model& model, const Data& X, const Y& y, const Scoring& how) {
  check_metric_suits(how.metric, Classifier<Model>, std::same_as<Y, Survival>);
  if constexpr (std::same_as<Y, Survival>) {
    return score_survival(y, converted<Vector>(model.linear_predictor(X, how.options)), how);
  } else if constexpr (Classifier<Model>) {
    return score_classifier(model, X, label_list(y), how);
  } else {
    return score_regressor(model, X, y, how);
  }
}

}  // namespace detail

/// A metric of a model's predictions. Precision, recall and F1 are those of the `positive` class. Left out, that is
/// the 1 or `true` of two classes; with any other labels, they are the plain mean over the classes. So is the AUC.
template <class Model, class Data, class Y>
[[nodiscard]] Score score(const Model& model, const Data& X, const Y& y, Metric metric,
                          const Eigen::VectorXd& weights = {}, const PredictOptions& options = {},
                          const PositiveClass& positive = {}) {
  return detail::score_model(model, X, y, {metric, weights, options, positive, detail::loss_of(model).get()});
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/score.ipp>
#endif
