#pragma once

#include <ridgeline/core/class_weights.hpp>
#include <ridgeline/engine/selection/deviance.hpp>
#include <ridgeline/losses/binomial_loss.hpp>
#include <ridgeline/selection/score.hpp>

namespace ridgeline::detail {

constexpr bool is_deviance(Metric metric) {
  return metric == Metric::mean_deviance || metric == Metric::deviance_explained;
}

RIDGELINE_INLINE void check_metric_suits(Metric metric, bool classifies) {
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

inline Score score_probabilities(const ErasedResponse& y, const Matrix& logs, Metric metric, const Vector& weights,
                                 const Vector& offset) {
  const Vector shares = metric_weights(y.targets.rows(), logs.rows(), weights);
  double sum = 0;
  for (const Index i : positive_entries(shares)) sum -= shares[i] * logs(i, static_cast<Index>(y.targets(i)));
  if (metric != Metric::deviance_explained) return metric == Metric::log_loss ? sum : 2 * sum;
  return share_explained(2 * sum, null_class_deviance(y.targets, std::ssize(y.classes), shares, offset));
}

inline Score score_ranks(const ErasedResponse& y, Link link, Matrix z, const Vector& weights) {
  // A multiclass score means something only beside the others.
  if (link == Link::softmax || link == Link::sparsemax)
    z = z.cols() == 2 ? Matrix(z.col(1) - z.col(0)) : ranking_scores(link, z);
  const Vector shares = metric_weights(y.targets.rows(), z.rows(), weights);
  check_finite("scores", z);
  return over_classes(std::ssize(y.classes), [&](Index k) {
    return area_under_roc(y.targets, k, y.classes[k].text, z.col(z.cols() == 1 ? 0 : k), shares);
  });
}

inline Score score_decisions(const ErasedResponse& y, const Vector& predicted, Metric metric, const Vector& weights) {
  metric_weights(y.targets.rows(), predicted.size(), weights);
  std::vector<ClassTally> tallies(y.classes.size());
  for (Index i = 0; i < predicted.size(); ++i) {
    const double weight = weights.size() > 0 ? weights[i] : 1.0;
    ClassTally& own = tallies[static_cast<Index>(y.targets(i))];
    own.actual += weight;
    own.right += predicted[i] == y.targets(i) ? weight : 0.0;
    tallies[static_cast<Index>(predicted[i])].predicted += weight;
  }
  double right = 0;
  double total = 0;
  for (std::size_t k = 0; k < tallies.size(); ++k) {
    tallies[k].name = y.classes[k].text;
    right += tallies[k].right;
    total += tallies[k].actual;
  }
  if (metric == Metric::accuracy) return right / total;
  return over_classes(std::ssize(tallies), [&](Index k) {
    if (metric == Metric::precision) return tallies[k].precision();
    return metric == Metric::recall ? tallies[k].recall() : tallies[k].f1();
  });
}

RIDGELINE_INLINE Score score_classes(const ErasedResponse& y, const ClassPredictions& predictions, Metric metric,
                                     const Vector& weights, const Vector& offset) {
  if (metric == Metric::roc_auc) return score_ranks(y, predictions.link, predictions.scores(), weights);
  if (metric != Metric::log_loss && !is_deviance(metric))
    return score_decisions(y, predictions.codes(), metric, weights);
  if (predictions.link == Link::none) return Score::undefined("the model gives no probabilities");
  return score_probabilities(y, predictions.log_probabilities(), metric, weights, offset);
}

RIDGELINE_INLINE Score score_by_loss(const ModelLoss* loss, const Matrix& Y, const Matrix& scores, Metric metric,
                                     const Vector& weights, const Vector& offset) {
  if (loss == nullptr) return Score::undefined("the model does not know its loss");
  if (metric == Metric::pinball_loss) {
    if (loss->name != "quantile" && loss->name != "absolute") return Score::undefined("the model predicts no quantile");
    return pinball_loss(Y, scores, loss->settings.empty() ? 0.5 : loss->settings[0].second, weights);
  }
  const Vector shares = Residuals(Y, scores, weights).shares();
  double sum = 0;
  double null_sum = 0;
  for (Index k = 0; k < Y.cols(); ++k) {
    const Deviance deviance(*loss, Y.col(k), shares, offset);
    sum += deviance.at(scores.col(k));
    if (metric == Metric::deviance_explained) null_sum += deviance.null();
  }
  return metric == Metric::mean_deviance ? Score(sum / static_cast<double>(Y.cols())) : share_explained(sum, null_sum);
}

RIDGELINE_INLINE Score score_residuals(const Residuals& residuals, Metric metric) {
  if (metric == Metric::r_squared) return residuals.r_squared();
  return metric == Metric::mean_squared_error ? residuals.mean_square() : residuals.mean_size(1, 1);
}

}  // namespace ridgeline::detail
