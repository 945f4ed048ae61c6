#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/selection/deviance.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/losses/link.hpp>
#include <ridgeline/losses/squared_loss.hpp>
#include <ridgeline/selection/metrics.hpp>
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

constexpr bool is_deviance(Metric metric) {
  return metric == Metric::mean_deviance || metric == Metric::deviance_explained;
}

inline void check_metric_suits(Metric metric, bool classifies) {
  if (!is_deviance(metric) && (metric >= Metric::accuracy && metric <= Metric::roc_auc) != classifies)
    reject(to_string(metric), " is no metric for a ", classifies ? "classifier" : "regressor");
}

/// `of_class(k)` for the second of two classes, or its mean over more.
inline Score over_classes(Index classes, FunctionRef<Score(Index)> of_class) {
  if (classes == 2) return of_class(1);
  double sum = 0;
  for (Index k = 0; k < classes; ++k) {
    Score one = of_class(k);
    if (!one.is_defined()) return one;
    sum += one.value();
  }
  return sum / static_cast<double>(classes);
}

/// Numbers in the same order as each class's probabilities under a multiclass `link`. Unlike those, they do not tie at
/// 0 and 1.
inline Matrix ranking_scores(Link link, const Matrix& z) {
  const Matrix p = link == Link::softmax ? log_probabilities(link, z) : probabilities(link, z);
  Matrix ranks(z.rows(), z.cols());
  for (Index i = 0; i < z.rows(); ++i) {
    Vector others = z.row(i);
    const Index top = place_of_largest(others);
    others[top] = -infinity;
    const double second = others.maxCoeff();
    for (Index k = 0; k < z.cols(); ++k) {
      // Under softmax, the log odds. Under sparsemax, the probability, continued beyond 0 and 1 by the scores.
      if (link == Link::softmax) {
        ranks(i, k) = k == top ? z(i, k) - second - std::log((others.array() - second).exp().sum())
                               : p(i, k) - std::log1p(-std::exp(p(i, k)));
      } else {
        ranks(i, k) = k == top ? std::max(p(i, k), z(i, k) - second) : z(i, k) - z(i, top) + p(i, top);
      }
    }
  }
  return ranks;
}

/// The least mean deviance of class probabilities that do not depend on X.
inline double null_class_deviance(const Vector& codes, Index classes, const Vector& shares, const Vector& offset) {
  if (offset.size() > 0) return Deviance(*model_loss(BinomialLoss{}), codes, shares, offset).null();
  const Eigen::ArrayXd totals = class_totals(codes, shares, classes);
  return (totals > 0).count() > 1 ? -2 * (totals > 0).select(totals * totals.log(), 0.0).sum() : 0.0;
}

template <class Model, class Data, class Label>
Score score_classifier(const Model& model, const Data& X, const std::vector<Label>& y, Metric metric,
                       const Vector& weights, const PredictOptions& options) {
  const auto& classes = model.classes();
  const Vector codes = class_codes(y, classes);
  const auto in_double = [&](const auto& call) -> Matrix {
    return pass_offset<Model>(options, call).template cast<double>();
  };
  if (metric == Metric::log_loss || is_deviance(metric)) {
    if (model.link() == Link::none) return Score::undefined("the model gives no probabilities");
    const Matrix logs = in_double([&](const auto&... offset) { return model.predict_log_proba(X, offset...); });
    const Vector shares = metric_weights(codes.size(), logs.rows(), weights);
    double sum = 0;
    for (const Index i : positive_entries(shares)) sum -= shares[i] * logs(i, static_cast<Index>(codes[i]));
    if (metric != Metric::deviance_explained) return metric == Metric::log_loss ? sum : 2 * sum;
    return share_explained(2 * sum, null_class_deviance(codes, std::ssize(classes), shares, options.offset));
  }
  if (metric == Metric::roc_auc) {
    // A multiclass score means something only beside the others.
    const bool is_joint = model.link() == Link::softmax || model.link() == Link::sparsemax;
    Matrix z = in_double([&](const auto&... offset) { return model.decision_function(X, offset...); });
    if (is_joint) z = z.cols() == 2 ? Matrix(z.col(1) - z.col(0)) : ranking_scores(model.link(), z);
    return over_classes(std::ssize(classes),
                        [&](Index k) { return roc_auc(y, Vector(z.col(z.cols() == 1 ? 0 : k)), classes[k], weights); });
  }
  const auto predicted =
      pass_offset<Model>(options, [&](const auto&... offset) { return model.predict(X, offset...); });
  const auto table = confusion_matrix(y, predicted, weights);
  if (metric == Metric::accuracy) return table.accuracy();
  return over_classes(std::ssize(classes), [&](Index k) {
    return metric == Metric::precision ? table.precision(classes[k])
           : metric == Metric::recall  ? table.recall(classes[k])
                                       : table.f1(classes[k]);
  });
}

/// One of the metrics for a regressor's own `loss`, from its scores.
inline Score score_by_loss(const ModelLoss* loss, const Matrix& Y, const Matrix& scores, Metric metric,
                           const Vector& weights, const Vector& offset) {
  if (loss == nullptr) return Score::undefined("the model does not know its loss");
  if (metric == Metric::pinball_loss) {
    if (loss->name.name != "quantile" && loss->name.name != "absolute")
      return Score::undefined("the model predicts no quantile");
    return pinball_loss(Y, scores, loss->name.setting.value_or(0.5), weights);
  }
  const Vector shares = Residuals(Y, scores, weights).shares;
  double sum = 0;
  double null_sum = 0;
  for (Index k = 0; k < Y.cols(); ++k) {
    const Deviance deviance(*loss, Y.col(k), shares, offset);
    sum += deviance.at(scores.col(k));
    if (metric == Metric::deviance_explained) null_sum += deviance.null();
  }
  return metric == Metric::mean_deviance ? Score(sum / static_cast<double>(Y.cols())) : share_explained(sum, null_sum);
}

template <class Model, class Data, class Y>
Score score_regressor(const Model& model, const Data& X, const Y& y, Metric metric, const Vector& weights,
                      const PredictOptions& options) {
  const bool is_by_loss = metric > Metric::roc_auc;
  if constexpr (TakesOffset<Model>) {
    if (is_by_loss) {
      return score_by_loss(Access::origin(model).loss.get(), checked_targets(y, count_rows(y)),
                           converted<Matrix>(model.linear_predictor(X, options)), metric, weights, options.offset);
    }
  }
  const auto predicted =
      pass_offset<Model>(options, [&](const auto&... offset) { return model.predict(X, offset...); });
  if (is_by_loss) {  // a kernel model's is the squared one
    return score_by_loss(model_loss(SquaredLoss{}).get(), checked_targets(y, count_rows(y)),
                         checked_targets(predicted, count_rows(predicted), "predicted"), metric, weights, {});
  }
  if (metric == Metric::r_squared) return r_squared(y, predicted, weights);
  return metric == Metric::mean_squared_error ? mean_squared_error(y, predicted, weights)
                                              : mean_absolute_error(y, predicted, weights);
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
