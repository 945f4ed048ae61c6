#pragma once

#include <ridgeline/models/origin.hpp>
#include <ridgeline/selection/metrics.hpp>
#include <ridgeline/views/erased_response.hpp>
#include <ridgeline/views/scores.hpp>

namespace ridgeline {

/// The last three are for the model's own loss. `mean_deviance` is twice the mean of that, and `deviance_explained` is
/// the share of it that the model removes from the best intercept's. `pinball_loss` is for a model of a quantile.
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
  pinball_loss
};

constexpr std::string_view to_string(Metric metric) {
  constexpr std::array names{
      "r_squared", "mean_squared_error", "mean_absolute_error", "accuracy",    "log_loss", "precision", "recall", "f1",
      "roc_auc",   "mean_deviance",      "deviance_explained",  "pinball_loss"};
  return names.at(static_cast<std::size_t>(metric));
}

namespace detail {

template <class Model>
concept Classifier = requires(const Model& model) { model.classes(); };

constexpr bool is_error(Metric metric) {
  return metric == Metric::mean_squared_error || metric == Metric::mean_absolute_error || metric == Metric::log_loss ||
         metric == Metric::mean_deviance || metric == Metric::pinball_loss;
}

constexpr bool is_by_loss(Metric metric) { return metric > Metric::roc_auc; }

void check_metric_suits(Metric metric, bool classifies);

/// What a classifier says of some rows. A metric asks for only one of these.
struct ClassPredictions {
  Link link;
  FunctionRef<Matrix()> log_probabilities;
  FunctionRef<Matrix()> scores;
  FunctionRef<Vector()> codes;  ///< the positions of the predicted classes
};

Score score_classes(const ErasedResponse& y, const ClassPredictions& predictions, Metric metric, const Vector& weights,
                    const Vector& offset);

/// One of the metrics for a regressor's own `loss`, from its scores.
Score score_by_loss(const ModelLoss* loss, const Matrix& Y, const Matrix& scores, Metric metric, const Vector& weights,
                    const Vector& offset);

/// One of its others.
Score score_residuals(const Residuals& residuals, Metric metric);

template <class Model, class Data, class Label>
Score score_classifier(const Model& model, const Data& X, const std::vector<Label>& y, Metric metric,
                       const Vector& weights, const PredictOptions& options) {
  const auto& classes = model.classes();
  const auto ask = [&](const auto& call) { return pass_offset<Model>(options, call); };
  const auto logs = [&] {
    return converted<Matrix>(ask([&](const auto&... offset) { return model.predict_log_proba(X, offset...); }));
  };
  const auto scores = [&] {
    return converted<Matrix>(ask([&](const auto&... offset) { return model.decision_function(X, offset...); }));
  };
  const auto codes = [&] {
    return class_codes(label_list(ask([&](const auto&... offset) { return model.predict(X, offset...); })), classes);
  };
  return score_classes(erased_response(class_codes(y, classes), classes), {model.link(), logs, scores, codes}, metric,
                       weights, options.offset);
}

template <class Model, class Data, class Y>
Score score_regressor(const Model& model, const Data& X, const Y& y, Metric metric, const Vector& weights,
                      const PredictOptions& options) {
  if constexpr (TakesOffset<Model>) {
    if (is_by_loss(metric)) {
      return score_by_loss(Access::origin(model).loss.get(), checked_targets(y, count_rows(y)),
                           converted<Matrix>(model.linear_predictor(X, options)), metric, weights, options.offset);
    }
  }
  const auto predicted =
      pass_offset<Model>(options, [&](const auto&... offset) { return model.predict(X, offset...); });
  if (!is_by_loss(metric)) return score_residuals({y, predicted, weights}, metric);
  return score_by_loss(model_loss(SquaredLoss{}).get(), checked_targets(y, count_rows(y)),  // a kernel model's loss
                       checked_targets(predicted, count_rows(predicted), "predicted"), metric, weights, {});
}

}  // namespace detail

/// A metric of a model's predictions. Precision, recall, F1 and the AUC are those of the second of two classes, or the
/// plain mean over more.
template <class Model, class Data, class Y>
[[nodiscard]] Score score(const Model& model, const Data& X, const Y& y, Metric metric,
                          const Eigen::VectorXd& weights = {}, const PredictOptions& options = {}) {
  detail::check_metric_suits(metric, detail::Classifier<Model>);
  if constexpr (detail::Classifier<Model>) {
    return detail::score_classifier(model, X, detail::label_list(y), metric, weights, options);
  } else {
    return detail::score_regressor(model, X, y, metric, weights, options);
  }
}

}  // namespace ridgeline

#ifndef RIDGELINE_PRECOMPILED
#include <ridgeline/engine/selection/score.ipp>
#endif
