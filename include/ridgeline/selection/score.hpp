#pragma once

#include <ridgeline/losses/link.hpp>
#include <ridgeline/selection/metrics.hpp>

namespace ridgeline {

enum class Metric {
  r_squared,
  mean_squared_error,
  mean_absolute_error,
  accuracy,
  log_loss,
  precision,
  recall,
  f1,
  roc_auc
};

constexpr std::string_view to_string(Metric metric) {
  constexpr std::array names{
      "r_squared", "mean_squared_error", "mean_absolute_error", "accuracy", "log_loss", "precision", "recall", "f1",
      "roc_auc"};
  return names.at(static_cast<std::size_t>(metric));
}

namespace detail {

template <class Model>
concept Classifier = requires(const Model& model) { model.classes(); };

constexpr bool is_error(Metric metric) {
  return metric == Metric::mean_squared_error || metric == Metric::mean_absolute_error || metric == Metric::log_loss;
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

template <class Model, class Data, class Label>
Score score_classifier(const Model& model, const Data& X, const std::vector<Label>& y, Metric metric,
                       const Vector& weights) {
  const auto& classes = model.classes();
  const Vector codes = class_codes(y, classes);
  const auto in_double = [](const auto& values) -> Matrix { return values.template cast<double>(); };
  if (metric == Metric::log_loss) {
    if (model.link() == Link::none) return Score::undefined("the model gives no probabilities");
    const Matrix logs = in_double(model.predict_log_proba(X));
    const Vector shares = metric_weights(codes.size(), logs.rows(), weights);
    double sum = 0;
    for (const Index i : positive_entries(shares)) sum -= shares[i] * logs(i, static_cast<Index>(codes[i]));
    return sum;
  }
  if (metric == Metric::roc_auc) {
    // A multiclass score means something only beside the others.
    const bool is_joint = model.link() == Link::softmax || model.link() == Link::sparsemax;
    Matrix z = in_double(model.decision_function(X));
    if (is_joint) z = z.cols() == 2 ? Matrix(z.col(1) - z.col(0)) : ranking_scores(model.link(), z);
    return over_classes(std::ssize(classes),
                        [&](Index k) { return roc_auc(y, Vector(z.col(z.cols() == 1 ? 0 : k)), classes[k], weights); });
  }
  const auto table = confusion_matrix(y, model.predict(X), weights);
  if (metric == Metric::accuracy) return table.accuracy();
  return over_classes(std::ssize(classes), [&](Index k) {
    return metric == Metric::precision ? table.precision(classes[k])
           : metric == Metric::recall  ? table.recall(classes[k])
                                       : table.f1(classes[k]);
  });
}

}  // namespace detail

/// A metric of a model's predictions. Precision, recall, F1 and the AUC are those of the second of two classes, or the
/// plain mean over more.
template <class Model, class Data, class Y>
[[nodiscard]] Score score(const Model& model, const Data& X, const Y& y, Metric metric,
                          const Eigen::VectorXd& weights = {}) {
  if ((metric >= Metric::accuracy) != detail::Classifier<Model>) {
    detail::reject(to_string(metric), " is no metric for a ", detail::Classifier<Model> ? "classifier" : "regressor");
  }
  if constexpr (detail::Classifier<Model>) {
    return detail::score_classifier(model, X, detail::label_list(y), metric, weights);
  } else {
    const auto predicted = model.predict(X);
    if (metric == Metric::r_squared) return r_squared(y, predicted, weights);
    return metric == Metric::mean_squared_error ? mean_squared_error(y, predicted, weights)
                                                : mean_absolute_error(y, predicted, weights);
  }
}

}  // namespace ridgeline
